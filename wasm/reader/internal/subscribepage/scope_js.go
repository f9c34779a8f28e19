package subscribepage

import (
	"cmp"
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// examine asks the instance what the address stands for, taken as the form says. It is for a channel that the
// instance may carry and does not yet.
func (p *page) examine() error {
	as, login := p.form["as"], p.found.Credentials
	examined, err := p.reader.Instance.Examine(api.Subscribe{
		URL: p.address, Username: login.Username, Password: login.Password, Overrides: api.Overrides{As: as},
	})
	if err != nil || as != p.form["as"] {
		return err
	}
	if as != "" {
		document, err := cdfcore.ReadText(examined.Text, cdfcore.Options{URL: examined.URL})
		if err != nil {
			return err
		}
		carried, err := p.reader.Instance.Carrying(examined.URL)
		if err != nil {
			return err
		}
		if parts.Host(examined.URL) != parts.Host(p.found.URL) {
			p.found.Credentials.Username, p.found.Credentials.Password = "", ""
		}
		p.found.URL, p.found.Channel, p.found.Carried = examined.URL, document.Channel, nil
		if len(carried.Channels) > 0 {
			p.found.Carried = &carried.Channels[0]
		}
		p.linkToFile()
	}
	p.examined = examined
	if len(examined.Feeds) > 0 {
		p.feeds = examined.Feeds
	}
	return nil
}

// chooseMeaning shows the channel that the address is when taken another way.
func (p *page) chooseMeaning(earlier string) {
	p.busy = true
	p.draw()
	if p.problem = p.examine(); p.problem != nil {
		p.form["as"] = earlier
	}
	p.busy = false
}

// overrides have a meaning only if the subscriber chose one, so that a very large site still stops by itself.
func (p *page) overrides() api.Overrides {
	overrides := p.form.Overrides()
	if p.examined.As == "feed" {
		overrides.As = "" // The address is now the feed's own.
	}
	return overrides
}

// adds reports whether subscribing gives the instance a new channel.
func (p *page) adds() bool {
	return p.found.CanCopy() && p.found.Carried == nil && p.choice.Mode != records.List
}

func (p *page) scope() *ui.Node {
	section := ui.El("div stack slot")
	if p.examined.As != "" && p.choice.Mode != records.List {
		shown := parts.Form{"as": p.examined.As}
		if p.busy && p.form["as"] != "" {
			shown = p.form
		}
		section.Add(shown.Meaning("", len(p.feeds) > 0))
	}
	others := slices.DeleteFunc(slices.Clone(p.feeds), func(feed instance.Feed) bool { return feed.URL == p.found.URL })
	if len(others) > 0 {
		list := ui.El("ul feeds")
		for _, feed := range others {
			list.Add(ui.El("li", ui.Say("a", cmp.Or(feed.Title, feed.URL)).Attr("href", button.SubscribePage(feed.URL))))
		}
		section.Add(ui.El("div", ui.Say("p muted small", "The page also has these feeds:"), list))
	}
	return section
}

func (p *page) finerScope() *ui.Node {
	more := ui.El("details", ui.Say("summary", "More about what is copied"))
	switch {
	case p.adds() && p.found.About.Owner:
		return ui.El("div slot", more.Add(p.form.Scope(p.found.About)))
	case p.choice.Mode == records.Offline && !p.found.CanCopy() && !p.existing:
		// This browser makes the copy, and has not been told whether the address is a page's.
		return ui.El("div slot", more.Add(ui.El("div stack scope", p.form.Meaning("Its channel or feed, if it has one", true), p.form.Scope(api.Instance{}))))
	}
	return ui.El("div slot")
}
