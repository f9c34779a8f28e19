package guidepage

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// The names of a channel's tabs, in its page's address.
const (
	tabCopy     = "copy"
	tabHistory  = "history"
	tabHits     = "views"
	tabSettings = "settings"
)

// tab is one part of a channel's page.
type tab struct {
	name, label string
	load        func(api.Status) error
	content     func(api.Status) *ui.Node
	// act gives a refusal, which is shown below the tab.
	act func(status api.Status, action, value string) error
}

// channelPage is the page of one channel.
type channelPage struct {
	*page
	id    string
	place url.Values

	// The tab has what it shows for loadedPlace, as of loadedSnapshot.
	loadedPlace, loadedSnapshot string
	loadProblem, problem        error

	copy     copyTab
	history  historyTab
	hits     hits
	settings settings
}

func tabAddress(id, name string) string { return parts.GuidePage(id) + "&tab=" + name }

func (c *channelPage) tabs() []tab {
	tabs := []tab{
		{tabCopy, "Copy", c.loadCopy, c.copyContent, c.actOnCopy},
		{tabHistory, "History", c.loadHistory, c.historyContent, c.actOnHistory},
	}
	if c.about.Owner {
		tabs = append(tabs,
			tab{tabHits, "Page views", c.loadHits, c.hitsContent, c.actOnHits},
			tab{tabSettings, "Settings", c.loadSettings, c.settingsContent, c.actOnSettings})
	}
	return tabs
}

func (c *channelPage) tab() tab {
	tabs := c.tabs()
	return tabs[max(0, slices.IndexFunc(tabs, func(t tab) bool { return t.name == c.place.Get("tab") }))]
}

func (c *channelPage) title() string {
	if status := c.channel(c.id); status != nil {
		return parts.Title(*status)
	}
	return "No such channel"
}

func (c *channelPage) here() string { return c.tab().name + " " + c.place.Encode() }

func (c *channelPage) isLoaded() bool { return c.loadedPlace == c.here() }

func (c *channelPage) load() {
	found := c.channel(c.id)
	if c.problem = nil; found == nil {
		return
	}
	status, place := *found, c.here()
	if err := c.tab().load(status); place == c.here() {
		c.loadedPlace, c.loadedSnapshot, c.loadProblem = place, status.Snapshot, err
	}
}

// keepCurrent loads the tab again after a failure, a sign-in or an update that has changed the copy.
func (c *channelPage) keepCurrent() {
	if status := c.channel(c.id); status != nil && (!c.isLoaded() || c.loadProblem != nil || c.loadedSnapshot != status.Snapshot) {
		c.load()
	}
}

func (c *channelPage) act(action, value string) {
	if status := c.channel(c.id); status != nil {
		c.problem = c.tab().act(*status, action, value)
	}
}

func (c *channelPage) content() *ui.Node {
	back := ui.El("p", ui.Say("a", "← All channels").Attr("href", "#"))
	found := c.channel(c.id)
	if found == nil {
		explanation := "It has been removed, or it is private and you are not signed in."
		return ui.El("div stack guide", back, mainHeading(c.title()), cmp.Or(parts.Problem(c.failure), ui.Say("p muted", explanation)),
			ui.If(c.about.Worker && !c.about.Owner, ui.El("p", ui.Say("a button", "Owner's sign-in").Attr("href", "signin.html"))))
	}
	status, open := *found, c.tab()
	summary := ui.El("section card guide-card", c.heading(status, mainHeading(c.title())), ui.Say("p abstract slot", status.Abstract),
		c.facts(status), c.troubles(status),
		ui.El("div row", ui.El("span slot", openCopy(status, "primary")),
			ui.Say("a button", "Subscribe").Attr("href", button.SubscribePage(status.URL)),
			ui.If(c.about.Owner, ui.Button("button", "Refresh", "refresh", status.ID))))

	tabs := ui.El("nav guide-tabs").Attr("aria-label", "This channel")
	for _, t := range c.tabs() {
		link := ui.Say("a", t.label).Attr("href", tabAddress(c.id, t.name))
		if t.name == open.name {
			link.Attr("aria-current", "page")
		}
		tabs.Add(link)
	}
	panel := ui.El("section card stack panel").Attr("data-key", open.name)
	switch {
	case !c.isLoaded():
		panel.Add(ui.Say("p muted", "Loading…").Attr("role", "status"))
	case c.loadProblem != nil:
		panel.Add(parts.Problem(c.loadProblem))
	default:
		panel.Add(open.content(status), parts.Problem(c.problem))
	}
	return ui.El("div stack guide owned", back, ui.El("div stack slot", parts.Problem(c.failure), c.twinNotice(status)), summary, tabs, panel).
		Attr("data-key", c.id)
}
