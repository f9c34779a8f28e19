package readerpage

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

// standing says in a line how the channel is kept, and how fresh it is.
func (c *channel) standing() string {
	switch {
	case c.Copy.Snapshot != "":
		unbroken := strings.ReplaceAll("synced "+parts.When(c.Copy.Synced, time.Now()), " ", "\u00a0")
		return "On this device · " + parts.Size(c.Copy.Bytes) + ", " + unbroken
	case c.Mode == records.Offline:
		return "Not stored yet"
	case c.Mode == records.Notify:
		return "Checked " + parts.When(c.Checked, time.Now())
	}
	return "Just listed"
}

// activity shows what is being done to the channel and what has gone wrong.
func (c *channel) activity() *ui.Node {
	activity := ui.El("div stack slot activity")
	if sync := c.sync; sync != nil && sync.Total > 0 {
		caption := fmt.Sprintf("Storing %s of %s, %s", parts.Size(sync.DoneBytes), parts.Size(sync.TotalBytes), parts.Count(sync.Total, "file"))
		activity.Add(parts.Progress(caption, sync.Done, sync.Total))
	} else {
		activity.Add(parts.CrawlProgress(c.status))
	}
	problem := c.Problem
	if problem == "" && c.status.LastError != "" {
		problem = "the instance could not update it: " + c.status.LastError
	}
	if problem != "" && c.Copy.Snapshot != "" {
		problem = api.Sentence(problem) + " The copy on this device is kept."
	}
	return activity.Add(parts.Notice("warning", problem))
}

func (c *channel) updateButton() *ui.Node {
	return ui.Button("button", "Update", "update", c.URL).Class("busy", c.busy())
}

func (p *page) channelPage(c *channel) *ui.Node {
	heading := cmp.Or(p.heading, c.title())
	toolbar := ui.El("header toolbar",
		ui.El("div toolbar-title", ui.Say("h1", heading), ui.Say("p muted small", c.standing())),
		ui.El("div row", c.updateButton(),
			ui.Say("a button", "Details").Attr("href", route{view: viewDetails, channel: c.URL}.fragment()),
			ui.If(weburl.IsWeb(p.route.page), ui.Link(p.route.page, "Live page").Class("button outward", true))))
	above := ui.El("div stack slot above-frame", c.activity(), ui.If(p.route.page == c.listing.Channel.URL, software(c)))

	var content *ui.Node
	switch {
	case p.frameSource != "":
		content = ui.El("div page-frame", frame(p.frameSource, heading, p.openings))
	case p.awaitsCopy:
		content = placeholder("Making the first copy", "The page opens here as soon as the instance has it.")
	case !weburl.IsWeb(p.framed):
		content = placeholder("Not a web page", "The reader opens only http and https addresses, and this item's is "+p.framed)
	case !browser.Online():
		content = placeholder("Not on this device", "This page is not part of a copy, so it needs a connection.")
	default:
		content = placeholder("Open the live page", "This page is not in a copy, and a browser shows no plain HTTP page inside an HTTPS one.")
	}
	return ui.El("div channel-page", toolbar, above, content)
}

func placeholder(heading, text string) *ui.Node {
	return ui.El("div placeholder", ui.Say("h2", heading), ui.Say("p muted", text))
}

// software tells of the versions on offer. It links to no download: nothing is ever installed.
func software(c *channel) *ui.Node {
	offers := ui.El("ul software")
	for _, offered := range c.listing.Software() {
		offers.Add(ui.El("li",
			ui.El("p row", ui.Say("strong", cmp.Or(offered.Title, offered.Name)),
				ui.If(offered.Version != "", ui.Say("span badge note", "Version "+strings.ReplaceAll(offered.Version, ",", "."))),
				ui.If(weburl.IsWeb(offered.URL), ui.Link(offered.URL, "About this version"))),
			ui.Say("p muted small", strings.TrimSpace(offered.Abstract+" Channelbar installs nothing."))))
	}
	return ui.If(len(offers.Children) > 0, offers)
}

func (p *page) details(c *channel) *ui.Node {
	root := c.listing.Channel
	heading := ui.El("header channel-heading", p.logo(c), ui.El("div", ui.Say("h1", c.title()), ui.Say("p muted", c.standing())))
	actions := ui.El("div row", c.updateButton(),
		ui.Say("a button", "Change subscription").Attr("href", button.SubscribePage(c.URL)),
		ui.Button("button", "Mark all as read", "read-all", c.URL).Flag("disabled", len(c.Unread) == 0),
		ui.Button("button danger", "Unsubscribe", "unsubscribe", c.URL))
	return ui.El("div sheet", ui.El("div card stack details", heading,
		ui.El("div stack slot", ui.If(root.Abstract != "", ui.Say("p abstract", root.Abstract)), software(c), c.activity()),
		p.facts(c).Node, actions))
}

func (p *page) facts(c *channel) parts.Facts {
	root, now := c.listing.Channel, time.Now()
	facts := parts.NewFacts().Say("Subscription", parts.ModeNames[c.Mode]).Say("Schedule", root.Schedule.Sentence())
	if c.IntervalMinutes > 0 && c.Mode != records.List {
		facts.Say("You check", "Every "+parts.Period(c.IntervalMinutes))
	}
	facts.Say("Last checked", parts.When(c.Checked, now))
	if c.Copy.Snapshot != "" {
		eviction := "The browser may clear it if space runs short."
		if p.persistent {
			eviction = "The browser has agreed to keep it."
		}
		facts.Say("On this device", parts.CopySize(c.Copy.Bytes, c.Copy.Files)+". "+eviction)
	}
	if c.Private {
		facts.Say("Private", "Signing out removes it from this device.")
	}
	if update.Logs(c.Subscription, root) {
		facts.Say("Page views", "Reported to "+parts.Host(c.LogOrigin))
	} else if update.LogOrigin(root) != "" {
		facts.Say("Page views", "Not reported")
	}
	facts.Show("Channel file", ui.Link(c.URL, c.URL))
	if c.status.MovedTo != "" {
		facts.Show("Moved to", ui.Say("a", c.status.MovedTo).Attr("href", button.SubscribePage(c.status.MovedTo)))
	}
	if c.Snapshot != "" {
		facts.Show("Export", parts.Exports(c.ID))
	}
	return facts
}
