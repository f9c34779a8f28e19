package replay

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// A browser lays out only what is unfolded, so these keep the page quick however much it lists.
const (
	// maxUnfolded is the most entries that are all shown at once.
	maxUnfolded = 60
	// maxRun is the longest list; a longer one is folded into runs.
	maxRun = 200
	// maxDescribed is the most entries that come with their abstracts.
	maxDescribed = 2000
	// maxListed is the most entries in all. The deepest levels give way.
	maxListed = 100_000
)

const contentsStyle = `<style>ul{list-style:none;padding-left:0;margin:.25rem 0}details>ul{padding-left:1.25rem}
li{margin:0;padding:.25rem 0 .25rem 1.1rem}li:has(>details){padding-left:0}summary{cursor:pointer}
details>p{padding-left:1.1rem}small{white-space:nowrap}footer small{white-space:normal}</style>`

// FrontPage is the folder's table of contents.
func (l *Layout) FrontPage(channel *cdfcore.Channel, copied *snapshot.Snapshot) []byte {
	return frontPage(channel, copied, folderPolicy, func(link links.Link) string { return l.target(FrontPageName, link) })
}

// FrontPage is the table of contents that is served at the copy's root.
func (c Copy) FrontPage(channel *cdfcore.Channel, copied *snapshot.Snapshot) []byte {
	return frontPage(channel, copied, "", c.target())
}

type contents struct {
	strings.Builder
	target func(links.Link) string
	// levels is how deep the list goes, and listed how many entries that makes.
	levels, listed int
}

func frontPage(channel *cdfcore.Channel, copied *snapshot.Snapshot, policy string, target func(links.Link) string) []byte {
	c := contents{target: target}
	top := listedChildren(&channel.Node)
	whole := c.measure(top)
	logo, _ := weburl.Parse(cmp.Or(channel.Logo(cdfcore.LogoWide), channel.Logo(cdfcore.LogoImage)))
	if path := target(links.Link{URL: logo, Kind: links.Asset}); path != links.Blocked {
		fmt.Fprintf(&c, `<img src="%s" alt="" height="32">`, html.EscapeString(path))
	}
	c.abstract(channel.Abstract)
	if weburl.IsWeb(channel.URL) {
		fmt.Fprintf(&c, "<p>%s</p>\n", c.link(channel.URL, "Home page"))
	}
	c.list(top, c.levels)
	if !whole {
		c.WriteString("<p>Deeper pages are too many to list here. The pages above link to them.</p>")
	}
	fmt.Fprintf(&c, "<footer><p><small>Copied from %s on %s.</small></p></footer>",
		html.EscapeString(copied.URL), copied.CrawledAt.UTC().Format("2 January 2006 at 15:04 UTC"))
	return ownPage(cmp.Or(channel.Label(), copied.URL), policy, contentsStyle, c.String())
}

func listedChildren(parent *cdfcore.Node) []*cdfcore.Node {
	return slices.DeleteFunc(slices.Clone(parent.Children), func(node *cdfcore.Node) bool { return !node.Listed() })
}

// measure settles how many levels to list, and reports whether that is all of them.
func (c *contents) measure(level []*cdfcore.Node) (whole bool) {
	for len(level) > 0 && (c.levels == 0 || c.listed+len(level) <= maxListed) {
		c.levels, c.listed = c.levels+1, c.listed+len(level)
		var next []*cdfcore.Node
		for _, node := range level {
			next = append(next, listedChildren(node)...)
		}
		level = next
	}
	return len(level) == 0
}

func (c *contents) list(nodes []*cdfcore.Node, levels int) {
	if len(nodes) == 0 {
		return
	}
	c.WriteString("<ul>\n")
	run := 1
	for len(nodes) > run*maxRun {
		run *= maxRun
	}
	for part := range slices.Chunk(nodes, run) {
		c.WriteString("<li>")
		if run == 1 {
			c.entry(part[0], levels, len(nodes) == 1)
			continue
		}
		fmt.Fprintf(c, "<details><summary>%s – %s <small>(%d)</small></summary>",
			html.EscapeString(part[0].Label()), html.EscapeString(part[len(part)-1].Label()), len(part))
		c.list(part, levels)
		c.WriteString("</details>\n")
	}
	c.WriteString("</ul>")
}

func (c *contents) entry(node *cdfcore.Node, levels int, alone bool) {
	children := listedChildren(node)
	if len(children) == 0 || levels == 1 {
		c.WriteString(c.link(node.URL, node.Label()))
		c.describe(node)
		c.WriteByte('\n')
		return
	}
	c.WriteString("<details")
	if alone || c.listed <= maxUnfolded {
		c.WriteString(" open")
	}
	// A link inside a summary would be one control inside another, so the section's page comes first in it.
	fmt.Fprintf(c, "><summary>%s <small>(%d)</small></summary>", html.EscapeString(node.Label()), len(children))
	c.describe(node)
	if weburl.IsWeb(node.URL) {
		c.WriteString("<ul><li><b>" + c.link(node.URL, node.Label()) + "</b></ul>")
	}
	c.list(children, levels-1)
	c.WriteString("</details>\n")
}

func (c *contents) describe(node *cdfcore.Node) {
	if c.listed <= maxDescribed {
		c.abstract(node.Abstract)
	}
}

func (c *contents) abstract(text string) {
	if text != "" {
		c.WriteString("<p>" + html.EscapeString(text) + "</p>")
	}
}

// link is plain text for a node that has no web address.
func (c *contents) link(rawURL, label string) string {
	url, _ := weburl.Parse(rawURL)
	if !url.IsWeb() {
		return html.EscapeString(label)
	}
	path := c.target(links.Link{URL: url, Kind: links.Hyperlink})
	return `<a href="` + html.EscapeString(path) + `">` + html.EscapeString(label) + "</a>"
}
