package readerpage

import (
	"cmp"
	"slices"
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

const (
	folderSeparator = " / "
	idleWarning     = "Safari clears what a site has stored after seven days without a visit. To keep your channels, add the reader " +
		"to your Home Screen or Dock. It starts empty there: take them along with Export OPML."
)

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
		ui.If(c.status.Held != nil && (c.CrawledHere() || p.owner), ui.Button("", "Accept the held update", "accept", c.URL)),
		ui.Say("a button", "Change subscription").Attr("href", button.SubscribePage(c.URL)),
		ui.Button("", "Mark all as read", "read-all", c.URL).Flag("disabled", len(c.Unread) == 0),
		ui.Button("danger", "Unsubscribe", "unsubscribe", c.URL))
	naming := ui.El("form naming",
		parts.Field("Your name for it", parts.Input("name", "text", c.Name).Attr("placeholder", root.Label())),
		parts.Field("Folder", parts.Input("folder", "text", strings.Join(c.Folder, folderSeparator)).Attr("placeholder", "None")),
		ui.Say("button button", "Save").Attr("type", "submit"),
	).Action("rename", c.URL)
	return ui.El("div sheet", ui.El("div card stack details", heading,
		ui.El("div stack slot", ui.If(root.Abstract != "", ui.Say("p abstract", root.Abstract)), software(c), c.activity()),
		p.facts(c).Node, ui.If(!c.OfFolder, naming), ui.If(!c.OfFolder, actions)))
}

func (p *page) rename(c *channel) {
	name, typed, folder := strings.TrimSpace(ui.Value("name")), ui.Value("folder"), c.Folder
	if typed != strings.Join(folder, folderSeparator) {
		folder = strings.Split(typed, folderSeparator)
		for i := range folder {
			folder[i] = strings.TrimSpace(folder[i])
		}
		folder = slices.DeleteFunc(folder, func(name string) bool { return name == "" })
	}
	p.saved(p.reader.Records.Edit(c.URL, func(s *records.Subscription) { s.Name, s.Folder = name, folder }))
}

func (p *page) facts(c *channel) parts.Facts {
	root, now := c.listing.Channel, time.Now()
	facts := parts.NewFacts().Say("Subscription", parts.ModeNames[c.Mode]).Say("Schedule", c.schedule())
	if c.IntervalMinutes > 0 && c.Mode != records.List {
		facts.Say("You check", "Every "+parts.Period(c.IntervalMinutes))
	}
	if !c.Checked.IsZero() {
		facts.Say("Last checked", parts.When(c.Checked, now))
	}
	if c.Copy.Snapshot != "" {
		facts.Say("On this device", parts.CopySize(c.Copy.Bytes, c.Copy.Files)+". "+p.keeping())
	}
	if notices := c.notices(); len(notices.Children) > 0 {
		facts.Show("Notices", notices)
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
	switch {
	case c.Snapshot == "" || c.OfFolder:
	case c.CrawledHere():
		facts.Show("Size limit", sizeLimit(c)).Show("Export", ui.Button("small", "Save as a zip", "zip", c.URL))
	default:
		facts.Show("Export", parts.Exports(c.ID))
	}
	return facts
}

// schedule is the one on which the site is really checked.
func (c *channel) schedule() string {
	if c.OfFolder {
		return c.status.Schedule
	}
	if minutes := c.status.Overrides.IntervalMinutes; minutes >= 1 {
		return "Every " + parts.Period(int(minutes))
	}
	return c.listing.Channel.Schedule.Sentence()
}

func (c *channel) notices() *ui.Node {
	list := ui.El("ul notices")
	for _, notice := range c.status.Notices {
		list.Add(ui.Say("li", api.Sentence(notice)))
	}
	if len(list.Children) == 0 && c.Copy.Partial {
		list.Add(ui.Say("li", "A failure or a limit kept some files out of this copy, or left them out of date."))
	}
	return list
}

// keeping says how safe the browser's storage is.
func (p *page) keeping() string {
	switch {
	case p.persistent:
		return "The browser has agreed to keep it."
	case browser.ClearsIdleSites():
		return idleWarning
	}
	return "The browser may clear it if space runs short."
}
