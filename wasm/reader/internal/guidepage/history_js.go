package guidepage

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// rowsAtOnce keeps a long history, or an update that changed a whole site, quick to draw.
const rowsAtOnce = 100

// historyTab is the kept snapshots or, with &page= in the address, one page's versions. With &in=, it also has what
// that snapshot changed.
type historyTab struct {
	snapshots []api.KeptSnapshot
	changes   *api.Diff
	// absent says why there is nothing to show.
	absent error
	form   parts.Form
	more   int
}

func (c *channelPage) historyAddress(page, snapshot string) string {
	address := tabAddress(c.id, tabHistory)
	if page != "" {
		address += "&page=" + url.QueryEscape(page)
	}
	if snapshot != "" {
		address += "&in=" + url.QueryEscape(snapshot)
	}
	return address
}

func (c *channelPage) loadHistory(status api.Status) (err error) {
	place, page, in := c.here(), c.place.Get("page"), c.place.Get("in")
	loaded := historyTab{form: parts.Form{"page": page}}
	if status.Snapshot != "" {
		loaded.snapshots, err = c.reader.Instance.Snapshots(c.id, page)
	}
	if in == "" && page != "" && len(loaded.snapshots) > 1 {
		in = loaded.snapshots[0].Snapshot
	}
	if err == nil && in != "" {
		var changes api.Diff
		if changes, err = c.reader.Instance.ChangesIn(c.id, in, page); err == nil {
			loaded.changes = &changes
		}
	}
	if instance.HasStatus(err, 404) {
		loaded.absent, err = err, nil
	}
	if place == c.here() {
		c.history = loaded
	}
	return err
}

func (c *channelPage) actOnHistory(status api.Status, action, value string) (err error) {
	c.history.form.Take(action, value)
	switch action {
	case "more":
		c.history.more++
	case "find-page":
		goTo(c.historyAddress(parts.Typed(c.history.form["page"]), ""))
	case "pin", "unpin":
		if err = c.reader.Instance.Pin(c.id, value, action == "pin"); err == nil {
			err = c.loadHistory(status)
		}
	case "delete-snapshot":
		if !browser.Confirm("Delete this version of the copy for good?") {
			return nil
		}
		if err = c.reader.Instance.DeleteSnapshot(c.id, value); err == nil {
			err = c.loadHistory(status)
		}
	}
	return err
}

func moment(at time.Time) string { return at.Local().Format("2 Jan 2006, 15:04:05") }

func (c *channelPage) historyContent(status api.Status) *ui.Node {
	h, page := &c.history, c.place.Get("page")
	if status.Snapshot == "" {
		return ui.Say("p muted", "There is no copy yet.")
	}
	if h.absent != nil && !c.about.Owner && page == "" && h.snapshots == nil {
		return ui.Say("p muted", h.absent.Error())
	}
	finder := ui.El("form row find-page",
		h.form.Input("page", "text").Class("spacer", true).Attr("inputmode", "url").Attr("aria-label", "Address of a page").Attr("placeholder", "A page's address, to see its versions"),
		ui.Say("button button", "Find").Attr("type", "submit"),
		ui.If(page != "" || h.changes != nil, ui.Say("a button quiet", "All updates").Attr("href", c.historyAddress("", "")))).Action("find-page", "")
	content := ui.El("div stack sections", finder)
	if h.absent != nil {
		content.Add(parts.Notice("note", h.absent.Error()))
	}
	if h.changes != nil {
		content.Add(c.changesSection(page))
	}
	if len(h.snapshots) > 0 && (page != "" || h.changes == nil) {
		content.Add(c.snapshotsSection(status, page))
	}
	return content
}

// firstRows gives as many rows as have been asked for, and a button for the rest.
func firstRows[Row any](all []Row, more int) ([]Row, *ui.Node) {
	shown := all[:min(len(all), rowsAtOnce*(1+more))]
	return shown, ui.If(len(shown) < len(all), ui.El("p", ui.Button("button", "Show more of the other "+words.Number(len(all)-len(shown)), "more", "")))
}

func (c *channelPage) snapshotsSection(status api.Status, page string) *ui.Node {
	heading, list := "Updates that are kept", ui.El("ul versions")
	if page != "" {
		heading = "This page's versions"
	}
	shown, more := firstRows(c.history.snapshots, c.history.more)
	for i, kept := range shown {
		when := ui.Say("span", moment(kept.CrawledAt))
		if kept.Copy != "" {
			when = ui.Say("a", moment(kept.CrawledAt)).Attr("href", kept.Copy)
		}
		buttons := ui.El("span row",
			ui.If(i < len(c.history.snapshots)-1, ui.Say("a button small", "What changed").Attr("href", c.historyAddress(page, kept.Snapshot))))
		if c.about.Owner && page == "" {
			pin := ui.Button("button small", "Keep", "pin", kept.Snapshot)
			if kept.Pinned {
				pin = ui.Button("button small", "Let it expire", "unpin", kept.Snapshot)
			}
			buttons.Add(pin, ui.Button("button small danger", "Delete", "delete-snapshot", kept.Snapshot).Flag("disabled", kept.Snapshot == status.Snapshot))
		}
		list.Add(ui.El("li row", when, ui.Say("span muted spacer", tally(kept, page != "")),
			ui.If(kept.Pinned, ui.Say("span badge", "Kept until deleted")), buttons))
	}
	return ui.El("section stack", ui.Say("h2", heading), list, more)
}

func tally(kept api.KeptSnapshot, ofOnePage bool) string {
	var counts []string
	for i, count := range []int{kept.New, kept.Changed, kept.Removed} {
		if word := []string{"new", "changed", "removed"}[i]; count > 0 && ofOnePage {
			return word
		} else if count > 0 {
			counts = append(counts, words.Number(count)+" "+word)
		}
	}
	return cmp.Or(strings.Join(counts, ", "), "nothing that a reader would see")
}

func (c *channelPage) changesSection(page string) *ui.Node {
	changes, heading := c.history.changes, "What changed"
	if at := slices.IndexFunc(c.history.snapshots, func(kept api.KeptSnapshot) bool { return kept.Snapshot == changes.To }); at >= 0 {
		heading += " on " + moment(c.history.snapshots[at].CrawledAt)
	}
	section := ui.El("section stack", ui.Say("h2", heading))
	if len(changes.Pages) == 0 {
		return section.Add(ui.Say("p muted", "Nothing that a reader would see."))
	}
	if page != "" {
		return section.Add(changedWords(changes.Pages[0])...)
	}
	list := ui.El("ul versions")
	shown, more := firstRows(changes.Pages, c.history.more)
	for _, changed := range shown {
		tone := map[string]string{"new": "good", "changed": "note", "removed": "error"}[changed.State]
		list.Add(ui.El("li row", ui.Say("span badge "+tone, changed.State), ui.Say("a spacer", changed.URL).Attr("href", c.historyAddress(changed.URL, changes.To))))
	}
	return section.Add(list, more)
}

func changedWords(page api.PageDiff) []*ui.Node {
	switch {
	case len(page.Passages) > 0:
	case page.State == "changed":
		return []*ui.Node{ui.Say("p muted", "It changed, but not in its words.")}
	default:
		return []*ui.Node{ui.Say("p muted", map[string]string{"new": "It was added.", "removed": "It was removed."}[page.State])}
	}
	return []*ui.Node{ui.Say("p muted", words.Count(page.WordsAdded, "word")+" added, "+words.Number(page.WordsRemoved)+" removed"), parts.Passages(page.Passages)}
}
