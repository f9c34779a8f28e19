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
	"github.com/channelbar/channelbar/internal/core/plain"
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
	// A served page is made in a worker's memory, so it has less room than a saved one.
	maxServedBytes = 3 << 20
	maxSavedBytes  = 64 << 20
	// entryBytes is about what an entry takes besides its address and its label.
	entryBytes = 60
)

const contentsStyle = `<style>ul{list-style:none;padding-left:0;margin:.25rem 0}details>ul{padding-left:1.25rem}
li{margin:0;padding:.25rem 0 .25rem 1.1rem}li:has(>details){padding-left:0}summary{cursor:pointer}
details>p{padding-left:1.1rem}small{white-space:nowrap}footer small{white-space:normal}</style>`

// FrontPage is the folder's table of contents.
func (l *Layout) FrontPage(channel *cdfcore.Channel, copied *snapshot.Snapshot) []byte {
	c := contents{maxBytes: maxSavedBytes, target: func(link links.Link) string { return l.target(FrontPageName, link) }}
	return c.page(channel, copied, folderPolicy)
}

// FrontPage is the table of contents that is served at the copy's root.
func (c Copy) FrontPage(channel *cdfcore.Channel, copied *snapshot.Snapshot) []byte {
	served := contents{maxBytes: maxServedBytes, target: c.target()}
	return served.page(channel, copied, "")
}

type contents struct {
	strings.Builder
	target func(links.Link) string
	// levels is how deep the list goes, and listed how many entries that makes.
	levels, listed int
	maxBytes       int
	// cut is set when anything is left out.
	cut bool
}

func (c *contents) page(channel *cdfcore.Channel, copied *snapshot.Snapshot, policy string) []byte {
	top := listedChildren(&channel.Node)
	c.measure(top)
	logo, _ := weburl.Parse(cmp.Or(channel.Logo(cdfcore.LogoWide), channel.Logo(cdfcore.LogoImage)))
	if path := c.target(links.Link{URL: logo, Kind: links.Asset}); path != links.Blocked {
		fmt.Fprintf(c, `<img src="%s" alt="" height="32">`, html.EscapeString(path))
	}
	c.abstract(channel.Abstract)
	if weburl.IsWeb(channel.URL) {
		fmt.Fprintf(c, "<p>%s</p>\n", c.link(channel.URL, "Home page"))
	}
	c.list(top, c.levels)
	if c.cut {
		c.WriteString("<p>The rest are too many to list here.</p>")
	}
	fmt.Fprintf(c, "<footer><p><small>Copied from %s on %s.</small></p></footer>",
		html.EscapeString(copied.URL), copied.CrawledAt.UTC().Format("2 January 2006 at 15:04 UTC"))
	return ownPage(cmp.Or(label(&channel.Node), copied.URL), policy, contentsStyle, c.String())
}

func listedChildren(parent *cdfcore.Node) []*cdfcore.Node {
	return slices.DeleteFunc(slices.Clone(parent.Children), func(node *cdfcore.Node) bool { return !node.Listed() })
}

// measure settles how many levels to list.
func (c *contents) measure(level []*cdfcore.Node) {
	for size := 0; len(level) > 0; {
		for _, node := range level {
			size += len(node.URL) + len(label(node)) + entryBytes
		}
		if c.cut = c.levels > 0 && (c.listed+len(level) > maxListed || size > c.maxBytes); c.cut {
			return
		}
		c.levels, c.listed = c.levels+1, c.listed+len(level)
		var next []*cdfcore.Node
		for _, node := range level {
			next = append(next, listedChildren(node)...)
		}
		level = next
	}
}

func label(node *cdfcore.Node) string { return plain.Line(node.Label(), plain.TitleLength) }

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
		if c.Len() > c.maxBytes {
			c.cut = true
			break
		}
		c.WriteString("<li>")
		if run == 1 {
			c.entry(part[0], levels, len(nodes) == 1)
			continue
		}
		fmt.Fprintf(c, "<details><summary>%s – %s <small>(%d)</small></summary>",
			html.EscapeString(label(part[0])), html.EscapeString(label(part[len(part)-1])), len(part))
		c.list(part, levels)
		c.WriteString("</details>\n")
	}
	c.WriteString("</ul>")
}

func (c *contents) entry(node *cdfcore.Node, levels int, alone bool) {
	children := listedChildren(node)
	if len(children) == 0 || levels == 1 {
		c.WriteString(c.link(node.URL, label(node)))
		c.describe(node)
		c.WriteByte('\n')
		return
	}
	c.WriteString("<details")
	if alone || c.listed <= maxUnfolded {
		c.WriteString(" open")
	}
	// A link inside a summary would be one control inside another, so the section's page comes first in it.
	fmt.Fprintf(c, "><summary>%s <small>(%d)</small></summary>", html.EscapeString(label(node)), len(children))
	c.describe(node)
	if weburl.IsWeb(node.URL) {
		c.WriteString("<ul><li><b>" + c.link(node.URL, label(node)) + "</b></ul>")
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
		c.WriteString("<p>" + html.EscapeString(plain.Line(text, plain.AbstractLength)) + "</p>")
	}
}

// link is plain text for a node that has no web address.
func (c *contents) link(rawURL, text string) string {
	url, _ := weburl.Parse(rawURL)
	if !url.IsWeb() {
		return html.EscapeString(text)
	}
	path := c.target(links.Link{URL: url, Kind: links.Hyperlink})
	return `<a href="` + html.EscapeString(path) + `">` + html.EscapeString(text) + "</a>"
}
