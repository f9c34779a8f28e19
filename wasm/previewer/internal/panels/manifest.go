package panels

import (
	"cmp"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

var columns = []struct {
	name    string
	compare func(a, b manifest.Entry) int
}{
	{"URL", func(a, b manifest.Entry) int { return cmp.Compare(a.URL, b.URL) }},
	{"Role", func(a, b manifest.Entry) int { return cmp.Compare(a.Role, b.Role) }},
	{"Outcome", func(a, b manifest.Entry) int { return cmp.Compare(outcome(a), outcome(b)) }},
	{"Size", func(a, b manifest.Entry) int { return a.Size - b.Size }},
}

func outcome(row manifest.Entry) string {
	return cmp.Or(when(row.Redirect != "", "redirect"), string(row.State), "skipped") + when(row.Reason != "", ": "+string(row.Reason))
}

// SetManifest shows a finished crawl, or with nil none. A skip becomes a row with no State.
func (c *Crawl) SetManifest(listed *manifest.Manifest) {
	c.manifest, c.rows, c.sortedBy, c.Shown = listed, nil, "", Shown{}
	if listed == nil {
		return
	}
	c.rows = slices.Clone(listed.Entries)
	for _, skip := range listed.Skipped {
		c.rows = append(c.rows, manifest.Entry{URL: skip.URL, Reason: skip.Reason})
	}
}

// Sort orders the table by the named column, or reverses it if it is in that order.
func (c *Crawl) Sort(name string) {
	c.descending, c.sortedBy = c.sortedBy == name && !c.descending, name
	for _, column := range columns {
		if column.name == name {
			slices.SortStableFunc(c.rows, column.compare)
		}
	}
	if c.descending {
		slices.Reverse(c.rows)
	}
}

func (c *Crawl) summary() *ui.Node {
	skipped, pages, pageBytes := 0, 0, 0
	for _, count := range c.manifest.SkippedCounts {
		skipped += count
	}
	var cover, heaviest manifest.Entry
	for _, entry := range c.manifest.Entries {
		if entry.Role == manifest.RolePage && entry.Redirect == "" {
			pages, pageBytes, cover = pages+1, pageBytes+entry.Size, cmp.Or(cover, entry)
		}
		if entry.Size > heaviest.Size {
			heaviest = entry
		}
	}
	totals := c.manifest.Totals
	weight := newFacts().
		text("To download", words.Size(totals.Bytes)+" in "+words.Count(totals.Entries, "file")+"; "+words.Number(skipped)+" skipped").
		text("Of that, pages", words.Size(pageBytes)+" in "+words.Count(pages, "file")).
		text("Heaviest", when(heaviest.Size > 0, words.Size(heaviest.Size)+": "+heaviest.URL))
	unread := c.manifest.SkippedCounts[manifest.ReasonCrossOrigin]
	tools := ui.El("div row", ui.If(c.Root != "" && pages > 0, c.copyLink("a button", "Open the copy", cover)),
		ui.If(c.Root != "", ui.Button("", "Show it in the bar", "tab", "preview")), ui.If(c.Local, ui.Button("", "Download as a zip", "crawl-zip", "")))
	return card("The copy", weight.Node,
		ui.If(!c.manifest.Complete, ui.Say("p notice warning", "The copy is not complete."+when(unread > 0,
			" A browser may not read "+words.Count(unread, "file")+", for want of an Access-Control-Allow-Origin header. An instance or the command line could."))),
		ui.If(c.Root == "", ui.Say("p muted", "This browser cannot show the copy, which takes HTTPS and a service worker. The zip has it all.")),
		tools)
}

func (c *Crawl) deadLinks() *ui.Node {
	dead := slices.DeleteFunc(slices.Clone(c.manifest.Skipped), func(skip manifest.Skip) bool {
		return !slices.Contains([]manifest.Reason{
			manifest.ReasonNotFound, manifest.ReasonHTTPError, manifest.ReasonServerError, manifest.ReasonNetwork,
			manifest.ReasonTimeout, manifest.ReasonRedirectLimit, manifest.ReasonInvalidURL,
		}, skip.Reason)
	})
	if len(dead) == 0 {
		return card("Dead links", ui.Say("p muted", "None among those that the crawl followed."))
	}
	rows := ui.El("tbody")
	for _, skip := range dead[:min(len(dead), c.Shown.Rows("dead"))] {
		rows.Add(ui.El("tr", ui.El("td", ui.Text(skip.URL), ui.Say("span address", skip.Reason.Sentence())), ui.Say("td", skip.Via)))
	}
	return card("Dead links", table([]*ui.Node{ui.Say("th", "Link"), ui.Say("th", "Found in")}, rows), c.Shown.moreButton("dead", len(dead)))
}

func (c *Crawl) table() *ui.Node {
	var head []*ui.Node
	for _, column := range columns {
		cell := ui.El("th", ui.Control("plain", column.name, "crawl-sort", column.name)).Class("number", column.name == "Size")
		if column.name == c.sortedBy {
			cell.Attr("aria-sort", cmp.Or(when(c.descending, "descending"), "ascending"))
		}
		head = append(head, cell)
	}
	body := ui.El("tbody")
	for _, row := range c.rows[:min(len(c.rows), c.Shown.Rows("manifest"))] {
		badge := ui.Say("span badge", outcome(row)).Class("warning", row.Reason != "").Attr("title", row.Reason.Sentence())
		body.Add(ui.El("tr", ui.El("td", c.copyLink("a", row.URL, row)), ui.Say("td word", string(row.Role)).Attr("title", row.Type),
			ui.El("td", badge), ui.Say("td number", when(row.State != "", words.Size(row.Size)))))
	}
	return card("Manifest", table(head, body), c.Shown.moreButton("manifest", len(c.rows)))
}

func (c *Crawl) copyLink(tagAndClasses, label string, row manifest.Entry) *ui.Node {
	if c.Root == "" || row.Copy == "" {
		return ui.Text(label)
	}
	return ui.Say(tagAndClasses, label).Attr("href", row.Copy).Attr("target", "_blank")
}
