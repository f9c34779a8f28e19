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
