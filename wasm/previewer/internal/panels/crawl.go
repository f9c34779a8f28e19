package panels

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Manifest is what the table shows of a snapshot.Manifest, whose package would add 50 KB to the first load.
type Manifest struct {
	Complete bool
	Totals   struct{ Entries, Bytes int }
	Entries  []ManifestRow
	Skipped  []ManifestRow
	// SkippedCounts also counts the skips that Skipped has no room for.
	SkippedCounts map[string]int
}

// ManifestRow is a URL that was stored or, if it has no State, left out.
type ManifestRow struct {
	URL, Role, State, Type, Copy, Redirect, Reason string
	Size                                           int
}

// Crawl is the panel that runs a crawl on the worker.
type Crawl struct {
	// Owner is whether the viewer may have unpublished text crawled.
	Owner    bool
	Running  bool
	Progress api.Progress
	// NeedsLogin is set once the site has asked for a name and password.
	NeedsLogin bool
	// Waiting says why the crawl is paused; Failure, why all or part of it failed.
	Waiting, Failure string
	Shown            Shown

	manifest   *Manifest
	rows       []ManifestRow
	sortedBy   string
	descending bool
}

var columns = []struct {
	name    string
	compare func(a, b ManifestRow) int
}{
	{"URL", func(a, b ManifestRow) int { return cmp.Compare(a.URL, b.URL) }},
	{"Role", func(a, b ManifestRow) int { return cmp.Compare(a.Role, b.Role) }},
	{"Outcome", func(a, b ManifestRow) int { return cmp.Compare(a.outcome(), b.outcome()) }},
	{"Size", func(a, b ManifestRow) int { return a.Size - b.Size }},
}

func (r ManifestRow) outcome() string {
	return cmp.Or(when(r.Redirect != "", "redirect"), r.State, "skipped") + when(r.Reason != "", ": "+r.Reason)
}

// SetManifest shows a finished crawl, or with nil none.
func (c *Crawl) SetManifest(manifest *Manifest) {
	c.manifest, c.rows, c.sortedBy, c.Shown = manifest, nil, "", Shown{}
	if manifest != nil {
		c.rows = slices.Concat(manifest.Entries, manifest.Skipped)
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

// Draw draws the button, the progress and the manifest.
func (c *Crawl) Draw() []*ui.Node {
	about := "The worker makes a private offline copy from the text in the editor, published or not."
	if !c.Owner {
		about = "The worker makes a public offline copy from the published file. To crawl the text in the editor, sign in as this instance's owner."
	}
	form := ui.El("form row").Attr("data-action", "crawl")
	if c.NeedsLogin {
		form.Add(ui.El("label field inline", ui.Text("Name"), ui.El("input").Attr("id", "crawl-user").Attr("autocomplete", "off")),
			ui.El("label field inline", ui.Text("Password"), ui.El("input").Attr("id", "crawl-password").Attr("type", "password")))
	}
	form.Add(ui.Say("button button primary", "Crawl it").Attr("aria-disabled", strconv.FormatBool(c.Running)))
	start := card("Crawl", ui.Say("p muted", about), form)
	status := ui.El("div stack").Attr("role", "status")
	if c.Running {
		meter := ui.El("progress crawl-progress").Attr("aria-label", "Crawl")
		if c.Progress.Total > 0 {
			meter.Attr("max", strconv.Itoa(c.Progress.Total)).Attr("value", strconv.Itoa(c.Progress.Done))
		}
		done := fmt.Sprintf("%d of %s, %s", c.Progress.Done, counted(c.Progress.Total, "URL"), size(c.Progress.Bytes))
		status.Add(meter, ui.Say("p muted", cmp.Or(c.Waiting, done)))
	}
	status.Add(ui.If(c.Failure != "", ui.Say("p notice error", c.Failure)))
	return []*ui.Node{start.Add(status.Class("visually-hidden", len(status.Children) == 0)), c.result()}
}

func (c *Crawl) result() *ui.Node {
	if c.manifest == nil {
		return nil
	}
	skipped := 0
	for _, count := range c.manifest.SkippedCounts {
		skipped += count
	}
	summary := fmt.Sprintf("%s stored, %s in all; %d skipped.%s", counted(c.manifest.Totals.Entries, "file"), size(c.manifest.Totals.Bytes),
		skipped, when(!c.manifest.Complete, " The copy is not complete."))
	tools := ui.El("div row", ui.Say("p muted", summary), ui.El("span spacer"))
	if cover := slices.IndexFunc(c.manifest.Entries, func(r ManifestRow) bool { return r.Role == "page" }); cover >= 0 {
		tools.Add(copyLink("a button", "Open the copy", c.manifest.Entries[cover]))
	}
	tools.Add(ui.If(c.Owner, ui.Button("danger", "Delete the copy", "crawl-delete", "")))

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
		outcome := ui.Say("span badge", row.outcome()).Class("warning", row.Reason != "")
		body.Add(ui.El("tr", ui.El("td", copyLink("a", row.URL, row)), ui.Say("td word", row.Role).Attr("title", row.Type),
			ui.El("td", outcome), ui.Say("td number", when(row.State != "", size(row.Size)))))
	}
	return card("Manifest", tools, table(head, body), c.Shown.moreButton("manifest", len(c.rows)))
}

func copyLink(tagAndClasses, label string, row ManifestRow) *ui.Node {
	if !strings.HasPrefix(row.Copy, "/copy/") {
		return ui.Text(label)
	}
	return ui.Say(tagAndClasses, label).Attr("href", row.Copy).Attr("target", "_blank")
}

// size stands in for go-humanize, which would bring math/big and regexp into the first load.
func size(bytes int) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%d B", bytes)
}
