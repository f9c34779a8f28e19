// Package panels draws the previewer's panels as ui trees. Each is a function of what it is given,
// and draws a bounded number of rows however long the file is.
package panels

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// PageSize is how many rows a list shows at first.
const PageSize = 50

// Shown says how many rows each list shows, by name.
type Shown map[string]int

// Rows is the number that the list shows.
func (s Shown) Rows(list string) int { return max(s[list], PageSize) }

// More lengthens the list.
func (s Shown) More(list string) { s[list] = s.Rows(list) * 4 }

func (s Shown) moreButton(list string, total int) *ui.Node {
	left := total - s.Rows(list)
	if left <= 0 {
		return nil
	}
	return ui.El("div", ui.Button("quiet small", fmt.Sprintf("Show more (%d left)", left), "more", list))
}

func card(title string, content ...*ui.Node) *ui.Node {
	return ui.El("section card stack", ui.Say("h2", title)).Add(content...)
}

type facts struct{ *ui.Node }

func newFacts() facts { return facts{ui.El("dl facts")} }

// text adds a fact, unless it is empty.
func (f facts) text(name, value string) facts {
	if value != "" {
		f.Add(ui.Say("dt", name), ui.Say("dd", value))
	}
	return f
}

func (f facts) list(name string, values []string) facts {
	return f.text(name, strings.Join(values, ", "))
}

func (f facts) link(name, url string) facts {
	if url != "" {
		f.Add(ui.Say("dt", name), ui.El("dd", ui.Link(url, url)))
	}
	return f
}

func table(head []*ui.Node, rows *ui.Node) *ui.Node {
	return ui.El("div table-scroll", ui.El("table listing", ui.El("thead", ui.El("tr", head...)), rows)).Attr("tabindex", "0")
}

func toggle(classes, label, action, value string, pressed bool) *ui.Node {
	return ui.Control(classes, label, action, value).Attr("aria-pressed", strconv.FormatBool(pressed))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func nameOf(node *cdfcore.Node) string {
	if label := node.Label(); label != "" {
		return label
	}
	return "Untitled"
}
