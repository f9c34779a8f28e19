package bar_test

import (
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

func channel(id, item string) bar.Channel {
	page := &cdfcore.Node{Kind: cdfcore.KindItem, Title: item}
	return bar.Channel{ID: id, Root: &cdfcore.Node{Kind: cdfcore.KindChannel, Title: id, Children: []*cdfcore.Node{page}}}
}

func labels(pane *ui.Node) string {
	var texts []string
	for node := range pane.All {
		if node.Text != "" {
			texts = append(texts, node.Text)
		}
	}
	return strings.Join(texts, " ")
}

func TestOneChannelIsOpenAtATime(t *testing.T) {
	channels := []bar.Channel{channel("a.test/x|.1", "tides"), channel("b.test", "moon")}
	var state bar.State
	click := func(control *ui.Node) *cdfcore.Node {
		action, _ := control.Get("data-action")
		value, _ := control.Get("data-value")
		node, _ := state.Act(channels, action, value)
		return node
	}

	click(bar.Buttons(channels).Children[1])
	if got := labels(bar.Pane(channels, &state)); got != "a.test/x|.1 b.test moon" {
		t.Errorf("after the second button the pane shows %s", got)
	}
	click(bar.Pane(channels, &state).Children[0])
	pane := bar.Pane(channels, &state)
	if got := labels(pane); got != "a.test/x|.1 tides b.test" {
		t.Errorf("after the first title the pane shows %s", got)
	}
	if node := click(pane.Children[1]); node != channels[0].Root.Children[0] {
		t.Errorf("the row stands for %+v", node)
	}

	channels[0].Root.Children = nil
	if node := click(pane.Children[1]); node != nil || state.Selected(channels) != nil {
		t.Errorf("a row that has gone still stands for %+v", node)
	}
}

func TestFoldersGroupChannelsAndFold(t *testing.T) {
	channels := []bar.Channel{channel("a", "tides"), channel("b", "moon"), channel("c", "news")}
	channels[0].Folder, channels[0].Name, channels[1].Folder = []string{"Sea", "North"}, "Mine", []string{"Sea"}
	var state bar.State
	pane := bar.Pane(channels, &state)
	if got := labels(pane); got != "Sea North Mine b c" {
		t.Errorf("the pane shows %s", got)
	}
	action, _ := pane.Children[0].Get("data-action")
	key, _ := pane.Children[0].Get("data-value")
	state.Act(channels, action, key)
	if got := labels(bar.Pane(channels, &state)); got != "Sea c" {
		t.Errorf("folded, it shows %s", got)
	}
	state.Reveal(channels[0], []int{0})
	if got := labels(bar.Pane(channels, &state)); got != "Sea North Mine tides b c" {
		t.Errorf("with a page revealed, it shows %s", got)
	}
}

func TestTheSelectionFollowsItsItem(t *testing.T) {
	old, current := channel("a", "tides"), channel("a", "moon")
	current.Root.Children = append(current.Root.Children, &cdfcore.Node{Title: "tides"})
	var state bar.State
	state.Reveal(old, []int{0})
	state.Follow("a", old.Root, current.Root)
	if got := state.Selected([]bar.Channel{current}); got != current.Root.Children[1] {
		t.Errorf("%+v is selected", got)
	}
	gone := channel("a", "stars")
	state.Follow("a", current.Root, gone.Root)
	if got := state.Selected([]bar.Channel{gone}); got != nil {
		t.Errorf("%+v is selected in place of an item that has gone", got)
	}
}

func TestUnreadOnlyKeepsTheSelectedRow(t *testing.T) {
	channels := []bar.Channel{channel("a", "read"), channel("b", "moon")}
	root := channels[0].Root
	root.Children = append(root.Children, &cdfcore.Node{Title: "new"}, &cdfcore.Node{Title: "open"})
	channels[0].Gleams = func(node *cdfcore.Node) bool { return node == root || node.Title == "new" }
	state := bar.State{UnreadOnly: true}
	state.Reveal(channels[0], []int{2})
	if got := labels(bar.Pane(channels, &state)); got != "a new open" {
		t.Errorf("the pane shows %s", got)
	}
}
