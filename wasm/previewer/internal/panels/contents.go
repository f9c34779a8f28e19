package panels

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Contents says what will be downloaded, and describes each special part that the file has.
func Contents(channel *cdfcore.Channel, shown Shown) []*ui.Node {
	return []*ui.Node{
		desktopPart(DesktopNode(&channel.Node)),
		screenSaverPart(channel),
		mailPart(channel),
		loggingPart(channel),
		loginPart(channel.Login),
		softwarePart(channel, shown),
		metadataPart(channel, shown),
		downloads(channel, shown),
	}
}

// copied says how much of a node's page a subscriber gets.
func copied(node *cdfcore.Node) string {
	switch {
	case node.URL == "":
		return "Nothing: it has no page"
	case !fetchable(node.URL):
		return "Nothing: not an http or https address"
	case node.Precache == cdfcore.PrecacheNo:
		return "Nothing: it opens online"
	case node.Level <= 0:
		return "The page and its images"
	}
	return "The page, and " + words.Count(min(node.Level, cdfcore.MaxLevel), "link") + " deep"
}

// fetchable is also true of a URL that is still relative, which will be a web one once the file is published.
func fetchable(url string) bool {
	if weburl.IsWeb(url) {
		return true
	}
	_, err := weburl.Parse(url)
	return err != nil
}

func downloads(channel *cdfcore.Channel, shown Shown) *ui.Node {
	rows, total, depth := ui.El("tbody"), 0, 0
	pages, logos := map[string]bool{}, map[string]bool{}
	var visit func(node *cdfcore.Node, nesting int, listed bool)
	visit = func(node *cdfcore.Node, nesting int, listed bool) {
		listed = listed && node.Listed()
		if node.URL != "" && node.Precache != cdfcore.PrecacheNo && fetchable(node.URL) {
			pages[node.URL], depth = true, max(depth, node.Level)
		}
		for _, logo := range node.Logos {
			logos[logo.URL] = true
		}
		if total < shown.Rows("downloads") {
			name := ui.El("td", ui.Control("plain", nameOf(node), "show-node", strconv.Itoa(total)), ui.Say("span address", node.URL))
			rows.Add(ui.El("tr", name.Attr("style", fmt.Sprintf("--depth:%d", min(nesting, 6))),
				ui.Say("td word", copied(node)), ui.Say("td word", cmp.Or(when(listed, "Listed"), "Hidden"))))
		}
		total++
		for _, child := range node.Children {
			visit(child, nesting+1, listed)
		}
	}
	visit(&channel.Node, 0, true)

	summary := words.Count(len(pages), "page") + " and " + words.Count(len(logos), "logo") +
		when(depth > 0, ", and pages on the same host up to "+words.Count(min(depth, cdfcore.MaxLevel), "link")+" away") +
		". Every page brings its images, styles and frames."
	return card("What will be downloaded", ui.Say("p muted", summary),
		table([]*ui.Node{ui.Say("th", "Page"), ui.Say("th", "Kept offline"), ui.Say("th", "In the pane")}, rows),
		shown.moreButton("downloads", total))
}
