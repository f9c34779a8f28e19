package bar

import (
	"strconv"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Bind gives every pane inside root the keys of a tree. Pass the handler that ui.OnAction has.
func Bind(root ui.Element, handle func(action, value string)) {
	ui.On(root.Value, "keydown", func(event ui.Event) {
		row := ui.Closest(event, ".bar-pane > [role=treeitem]")
		if row == nil {
			return
		}
		expanded := row.GetAttribute("aria-expanded")
		switch key := event.Get("key").String(); {
		case key == "Enter" || key == " ":
			row.Click()
		case toggles(key, expanded) && row.Matches(".bar-folder"):
			row.Click()
		case toggles(key, expanded):
			go handle(actionFold, row.GetAttribute("data-value"))
		case key == "ArrowDown", key == "ArrowRight" && expanded == "true":
			focus(row.Get("nextElementSibling"))
		case key == "ArrowUp":
			focus(row.Get("previousElementSibling"))
		case key == "ArrowLeft":
			focus(folderOf(row))
		case key == "Home":
			focus(row.Get("parentElement").Get("firstElementChild"))
		case key == "End":
			focus(row.Get("parentElement").Get("lastElementChild"))
		default:
			return
		}
		event.PreventDefault()
	})
}

func toggles(key, expanded string) bool {
	return key == "ArrowRight" && expanded == "false" || key == "ArrowLeft" && expanded == "true"
}

func focus(row js.Value) {
	if element := ui.Wrap(row); element != nil {
		element.Focus()
	}
}

func folderOf(row ui.Element) js.Value {
	own := level(row)
	for row != nil && level(row) >= own {
		row = ui.Wrap(row.Get("previousElementSibling"))
	}
	if row == nil {
		return js.Null()
	}
	return row.Value
}

func level(row ui.Element) int {
	depth, _ := strconv.Atoi(row.GetAttribute("aria-level"))
	return depth
}

// ScrollTo brings a row into its pane's view. Unlike scrollIntoView, it leaves the page where it is.
func ScrollTo(row ui.Element) {
	pane := ui.Wrap(row.Get("parentElement"))
	inner, outer := row.GetBoundingClientRect(), pane.GetBoundingClientRect()
	shift := min(0, inner.Top()-outer.Top()) + max(0, inner.Bottom()-outer.Bottom())
	pane.Set("scrollTop", pane.Get("scrollTop").Float()+shift)
}
