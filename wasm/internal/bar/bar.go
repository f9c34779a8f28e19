// Package bar draws channels as Internet Explorer 4 did: the desktop bar of 80x32 buttons, and
// the pane in which one channel at a time unfolds. It needs styles/bar.css.
package bar

import (
	"fmt"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Channel is one channel in the bar.
type Channel struct {
	// ID tells the channel from the others, and must not be empty.
	ID   string
	Root *cdfcore.Node
	// Picture says what is known of the logo at a URL; see Loader.
	Picture func(url string) Picture
	// Gleams reports whether a node, the root or a folder included, is marked as new.
	Gleams func(*cdfcore.Node) bool
	// MarkFaults flags logos that are missing or of the wrong size, as an author wants.
	MarkFaults bool
}

// Buttons draws the desktop bar.
func Buttons(channels []Channel) *ui.Node {
	buttons := ui.El("div bar-buttons").Attr("role", "group").Attr("aria-label", "Desktop channel bar")
	for _, channel := range channels {
		logo := channel.logo(channel.Root, cdfcore.LogoImage)
		face := logo.image()
		if face == nil {
			face = ui.Say("span bar-label bar-caption", label(channel.Root))
		}
		buttons.Add(ui.El("button bar-button", face, channel.fault(logo), channel.gleam(channel.Root)).
			Attr("type", "button").Attr("aria-label", label(channel.Root)).
			Attr("title", channel.tooltip(channel.Root, logo)).Action(actionOpen, rootKey(channel.ID)))
	}
	return buttons
}

// Pane draws the channel pane, with the state's open channel unfolded.
func Pane(channels []Channel, state *State) *ui.Node {
	pane := ui.El("div bar-pane").Attr("role", "tree").Attr("aria-label", "Channels")
	for _, channel := range channels {
		key, open := rootKey(channel.ID), state.Open == channel.ID
		header := ui.El("div bar-channel", ui.Say("span bar-label bar-title", label(channel.Root))).
			Add(channel.banner()...).Add(channel.gleam(channel.Root)).Class("bar-current", open).
			Attr("title", channel.tooltip(channel.Root, channel.logo(channel.Root, cdfcore.LogoWide)))
		pane.Add(treeItem(header, 0, key == state.selected).Action(actionSelect, key).
			Attr("aria-expanded", strconv.FormatBool(open)))
		if open {
			channel.addRows(pane, channel.Root, key, 1, state)
		}
	}
	offerTabStop(pane.Children)
	return pane
}

func (c Channel) addRows(pane *ui.Node, folder *cdfcore.Node, folderKey string, depth int, state *State) {
	listed := listedChildren(folder)
	from := state.firstRow(folderKey, len(listed))
	to := min(from+pageSize, len(listed))
	if from > 0 {
		pane.Add(pageRow(fmt.Sprintf("%d earlier…", from), actionEarlier, folderKey, depth))
	}
	for _, index := range listed[from:to] {
		node, key := folder.Children[index], childKey(folderKey, index)
		logo := c.logo(node, cdfcore.LogoIcon)
		picture := logo.image()
		icon := ui.El("span bar-icon", picture, c.fault(logo), c.gleam(node)).Class("bar-default", picture == nil)
		row := ui.El("div bar-row", icon, ui.Say("span bar-label", label(node))).Attr("title", c.tooltip(node, logo))
		pane.Add(treeItem(row, depth, key == state.selected).Action(actionSelect, key))
		if node.Kind == cdfcore.KindChannel {
			row.Attr("aria-expanded", strconv.FormatBool(state.unfolded[key]))
			if state.unfolded[key] {
				c.addRows(pane, node, key, depth+1, state)
			}
		}
	}
	if to < len(listed) {
		pane.Add(pageRow(fmt.Sprintf("%d more…", len(listed)-to), actionLater, folderKey, depth))
	}
}

func pageRow(text, action, folderKey string, depth int) *ui.Node {
	return treeItem(ui.Say("div bar-row bar-more", text), depth, false).Action(action, folderKey)
}

func treeItem(row *ui.Node, depth int, selected bool) *ui.Node {
	row.Attr("role", "treeitem").Attr("tabindex", "-1").Attr("aria-level", strconv.Itoa(depth+1))
	if selected {
		row.Attr("aria-selected", "true")
	}
	if depth > 1 {
		row.Attr("style", "--depth:"+strconv.Itoa(depth-1))
	}
	return row
}

// offerTabStop lets the Tab key reach the selected row, or else the first.
func offerTabStop(rows []*ui.Node) {
	for i := len(rows) - 1; i >= 0; i-- {
		if _, selected := rows[i].Get("aria-selected"); selected || i == 0 {
			rows[i].Attr("tabindex", "0")
			return
		}
	}
}

// banner is the wide logo or, failing that, the bar's, on the colour of its corner pixel.
func (c Channel) banner() []*ui.Node {
	wide := c.logo(c.Root, cdfcore.LogoWide)
	shown := wide
	if shown.State != Loaded {
		shown = c.logo(c.Root, cdfcore.LogoImage)
	}
	if shown.State != Loaded {
		return []*ui.Node{c.fault(wide)}
	}
	padding := ui.El("img bar-padding").Class("bar-from-left", shown.style == cdfcore.LogoImage).
		Attr("alt", "").Attr("referrerpolicy", "no-referrer").Attr("src", shown.Src)
	return []*ui.Node{ui.El("span bar-banner", padding, shown.image()), c.fault(wide)}
}

func (c Channel) gleam(node *cdfcore.Node) *ui.Node {
	if c.Gleams == nil || !c.Gleams(node) {
		return nil
	}
	return ui.El("span bar-gleam").Attr("role", "img").Attr("aria-label", "new")
}

func (c Channel) fault(logo logo) *ui.Node {
	if !c.MarkFaults || logo.Fault(logo.style) == "" {
		return nil
	}
	return ui.El("span bar-fault").Attr("aria-hidden", "true")
}

func (c Channel) tooltip(node *cdfcore.Node, logo logo) string {
	fault := logo.Fault(logo.style)
	if !c.MarkFaults || fault == "" {
		return node.Abstract
	}
	if node.Abstract == "" {
		return "Logo: " + fault
	}
	return node.Abstract + "\nLogo: " + fault
}

func label(node *cdfcore.Node) string {
	if text := node.Label(); text != "" {
		return text
	}
	return "Untitled"
}
