package guidepage

import (
	"cmp"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

func visibility(public bool) string {
	if public {
		return "public"
	}
	return "private"
}

func (p *page) heading(status api.Status, name *ui.Node) *ui.Node {
	logo := ""
	for _, stored := range status.Logos {
		if stored.Style == cdfcore.LogoImage {
			logo = cmp.Or(logo, stored.Copy)
		}
	}
	address := parts.Host(status.URL)
	if p.open != nil {
		address = status.URL
	}
	word, tone := parts.State(status)
	return ui.El("header channel-heading", parts.Logo(logo, parts.Title(status)),
		ui.El("div", name, ui.El("p small", ui.Link(status.URL, address))),
		ui.If(p.about.Owner, ui.El("p row badges", ui.Say("span badge visibility", visibility(status.Public)), ui.Say("span badge "+tone, word))))
}

func (p *page) facts(status api.Status) *ui.Node {
	when := func(at *time.Time, otherwise string) string {
		if at == nil {
			return otherwise
		}
		return parts.When(*at, time.Now())
	}
	facts := parts.NewFacts().Say("Updates", parts.Updates(status, p.about))
	if p.about.Owner || p.open != nil {
		facts.Say("Last checked", when(status.LastChecked, "Not yet")).Say("Next update", when(status.NextUpdate, "None planned"))
	}
	if parts.HasCopy(status) {
		facts.Say("Copy", parts.CopySize(status.Bytes, status.Entries))
	}
	if p.about.Owner && status.StorageBytes > 0 {
		facts.Say("Storage", words.Size(status.StorageBytes))
	}
	return facts.Node
}

func openCopy(status api.Status, classes string) *ui.Node {
	return ui.If(parts.HasCopy(status), ui.Say("a button "+classes, "Open the copy").Attr("href", instance.CopyPath(status.ID)))
}

// troubles says what is going on and what is wrong. A card only counts the notices.
func (p *page) troubles(status api.Status) *ui.Node {
	troubles := ui.El("div stack slot", parts.CrawlProgress(status))
	if status.Held == nil {
		troubles.Add(parts.Notice("warning", status.LastError))
	}
	troubles.Add(p.heldBack(status))
	if status.NeedsLogin && p.about.Owner {
		advice := "give one under Settings"
		if status.Public {
			advice = "only a private channel can have one, so make it private under Settings"
		}
		troubles.Add(parts.Notice("note", "this channel wants a login: "+advice))
	}
	troubles.Add(ui.If(status.MovedTo != "", parts.Notice("note", "the channel says that it has moved to "+status.MovedTo)))
	if count := len(status.Notices); p.open == nil && count > 0 {
		troubles.Add(ui.El("p small", ui.Say("a", words.Count(count, "notice")+" from the last update").Attr("href", parts.GuidePage(status.ID))))
	}
	return troubles.Add(parts.Problem(p.problems[status.ID]))
}

// heldBack tells of an update that is held, or of answers that were not believed.
func (p *page) heldBack(status api.Status) *ui.Node {
	var text string
	switch held := status.Held; {
	case held != nil && held.AcceptAt.IsZero():
		text = api.Sentence(held.Reason) + " The copy stays as it is until the site recovers or the owner accepts."
	case held != nil:
		text = api.Sentence(held.Reason) + " If nothing changes, it is accepted " + parts.When(held.AcceptAt, time.Now()) + "."
	case status.Doubted > 0 && p.open != nil:
		text = "The site's answers for " + words.Count(status.Doubted, "file") + " looked like errors, so they were not stored."
	default:
		return nil
	}
	return ui.El("div row notice warning", ui.Say("p spacer", text).Attr("role", "status"),
		ui.If(p.about.Owner && status.State != api.Crawling, ui.Button("button", "Accept the update", "accept", status.ID)))
}
