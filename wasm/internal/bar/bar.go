// Package bar draws channels as Internet Explorer 4 did: the desktop bar of 80x32 buttons, and
// the pane in which one channel at a time unfolds. It needs styles/bar.css.
package bar

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Channel is one channel in the bar.
type Channel struct {
	// ID tells the channel from the others, and must not be empty.
	ID   string
	Root *cdfcore.Node
	// Name replaces the channel's own title unless it is empty.
	Name string
	// Folder names the subscriber's folders that hold it, outermost first. A folder's channels must be adjacent.
	Folder []string
	// Picture says what is known of the logo at a URL; see Loader.
	Picture func(url string) Picture
	// Gleams reports whether a node, the root or a folder included, is marked as new.
	Gleams func(*cdfcore.Node) bool
	// NotStored reports whether a node's page is missing from the channel's offline copy.
	NotStored func(*cdfcore.Node) bool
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
			face = ui.Say("span bar-label bar-caption", channel.label())
		}
		buttons.Add(ui.El("button bar-button", face, channel.fault(logo), channel.gleam(channel.Root)).
			Attr("type", "button").Attr("aria-label", channel.label()).
			Attr("title", channel.tooltip(channel.Root, logo)).Action(actionOpen, rootKey(channel.ID)))
	}
	return buttons
}

// Pane draws the channel pane, with the state's open channel unfolded.
func Pane(channels []Channel, state *State) *ui.Node {
	pane := ui.El("div bar-pane").Attr("role", "tree").Attr("aria-label", "Channels")
	addFolder(pane, channels, 0, state)
	offerTabStop(pane.Children)
	return pane
}

// addFolder adds channels whose first depth folders are the same.
func addFolder(pane *ui.Node, channels []Channel, depth int, state *State) {
	channels = slices.DeleteFunc(slices.Clone(channels), func(c Channel) bool {
		return state.UnreadOnly && state.Open != c.ID && !c.gleams(c.Root)
	})
	for len(channels) > 0 {
		first := channels[0]
		if len(first.Folder) == depth {
			first.addTo(pane, state)
			channels = channels[1:]
			continue
		}
		path, count := first.Folder[:depth+1], 1
		for count < len(channels) && len(channels[count].Folder) > depth && channels[count].Folder[depth] == path[depth] {
			count++
		}
		inside, key := channels[:count], pathKey(path)
		icon := ui.El("span bar-icon bar-default")
		if slices.ContainsFunc(inside, func(c Channel) bool { return c.gleams(c.Root) }) {
			icon.Add(gleam())
		}
		row := ui.El("div bar-row bar-folder", icon, ui.Say("span bar-label", path[depth])).
			Action(actionFolder, key).Attr("aria-expanded", strconv.FormatBool(!state.closed[key]))
		pane.Add(treeItem(row, depth, depth, false))
		if !state.closed[key] {
			addFolder(pane, inside, depth+1, state)
		}
		channels = channels[count:]
	}
}

func (c Channel) addTo(pane *ui.Node, state *State) {
	key, open := rootKey(c.ID), state.Open == c.ID
	header := ui.El("div bar-channel", ui.Say("span bar-label bar-title", c.label())).
		Add(c.banner()...).Add(c.gleam(c.Root)).Class("bar-current", open).
		Attr("title", c.tooltip(c.Root, c.logo(c.Root, cdfcore.LogoWide)))
	pane.Add(treeItem(header, len(c.Folder), len(c.Folder), key == state.selected).Action(actionSelect, key).
		Attr("aria-expanded", strconv.FormatBool(open)))
	if open {
		c.addRows(pane, c.Root, key, len(c.Folder)+1, state)
	}
}

func (c Channel) addRows(pane *ui.Node, folder *cdfcore.Node, folderKey string, depth int, state *State) {
	listed := state.rows(c, folder, folderKey)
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
		if c.NotStored != nil && c.NotStored(node) {
			row.Add(ui.El("span bar-not-stored").Attr("role", "img").Attr("aria-label", "not stored").Attr("title", "Not stored: it needs a connection"))
		}
		pane.Add(treeItem(row, depth, depth-1, key == state.selected).Action(actionSelect, key))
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
	return treeItem(ui.Say("div bar-row bar-more", text), depth, depth-1, false).Action(action, folderKey)
}

func treeItem(row *ui.Node, depth, indent int, selected bool) *ui.Node {
	row.Attr("role", "treeitem").Attr("tabindex", "-1").Attr("aria-level", strconv.Itoa(depth+1))
	if selected {
		row.Attr("aria-selected", "true")
	}
	if indent > 0 {
		row.Attr("style", "--depth:"+strconv.Itoa(indent))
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

func (c Channel) gleams(node *cdfcore.Node) bool { return c.Gleams != nil && c.Gleams(node) }

func (c Channel) gleam(node *cdfcore.Node) *ui.Node {
	if !c.gleams(node) {
		return nil
	}
	return gleam()
}

func gleam() *ui.Node { return ui.El("span bar-gleam").Attr("role", "img").Attr("aria-label", "new") }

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

func (c Channel) label() string { return cmp.Or(c.Name, label(c.Root)) }

func label(node *cdfcore.Node) string {
	if text := node.Label(); text != "" {
		return text
	}
	return "Untitled"
}
