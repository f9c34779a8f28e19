package subscribepage

import (
	"slices"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

var modeHints = map[records.Mode]string{
	records.List:    "It goes in your channel bar, and nothing is checked.",
	records.Notify:  "A red gleam marks whatever is new.",
	records.Offline: "Its pages are also stored on this device, to read with no connection.",
}

var intervalMinutes = []int{15, 60, 6 * 60, 12 * 60, 24 * 60, 7 * 24 * 60}

func (p *page) draw() {
	if p.found.URL == "" {
		p.view.Draw(ui.El("div card stack subscribe",
			ui.Say("h1", "No channel at that address"),
			parts.Problem(p.found.Problem),
			ui.El("p", ui.Say("a", "Try another address").Attr("href", "subscribe.html"))))
		return
	}
	p.view.Draw(ui.El("div card subscribe", p.summary(), p.choices()))
}

func (p *page) summary() *ui.Node {
	heading := ui.El("header channel-heading", parts.Logo(p.logo(), p.title()),
		ui.El("div", ui.Say("h1", p.title()), ui.Say("p muted", parts.Host(p.found.URL))))
	summary := ui.El("section stack summary", heading)
	channel := p.found.Channel
	if channel == nil {
		return summary.Add(parts.Notice("warning", "the channel could not be read: "+p.found.Problem.Error()))
	}
	updates, carried := scheduleWords(channel), p.found.Carried
	if carried != nil && carried.Overrides.IntervalMinutes > 0 {
		updates = parts.Updates(*carried, p.found.About)
	}
	facts := parts.NewFacts().Say("Updates", updates).Say("Holds", p.contents())
	if carried != nil && parts.HasCopy(*carried) {
		facts.Say("Size", parts.CopySize(carried.Bytes, carried.Entries))
	}
	return summary.Add(ui.If(channel.Abstract != "", ui.Say("p abstract", channel.Abstract)), facts.Node)
}

// logo is the address of the first of the channel's logos that loads, from the copy if there is one.
func (p *page) logo() string {
	if p.found.Channel == nil {
		return ""
	}
	for _, style := range []cdfcore.LogoStyle{cdfcore.LogoImage, cdfcore.LogoWide, cdfcore.LogoIcon} {
		src := p.found.Channel.Logo(style)
		if !weburl.IsWeb(src) {
			continue
		}
		if p.found.Carried != nil {
			for _, stored := range p.found.Carried.Logos {
				if stored.URL == src && stored.Copy != "" {
					src = stored.Copy
				}
			}
		}
		if picture := p.pictures.Picture(src); picture.Src != "" {
			return picture.Src
		}
	}
	return ""
}

func scheduleWords(channel *cdfcore.Channel) string {
	now := time.Now()
	if _, runs := channel.Schedule.In(now.Location(), now).Next(now); !runs {
		return "No longer: its schedule has run out"
	}
	return channel.Schedule.Sentence()
}

// pages gives a number only for what has been counted. A channel lists fewer pages than its links lead to.
func (p *page) pages(listing records.Listing) string {
	carried, listed, follows := p.found.Carried, listing.PageCount(), p.examined.As == "links"
	for node := range listing.Channel.All {
		follows = follows || node.Level > 0
	}
	switch {
	case carried != nil && p.storedPages > 0:
		return words.Count(p.storedPages, "page")
	case p.examined.As == "site":
		return "every page of the site, from this address's folder down"
	case listed == 0:
		return ""
	case follows || carried != nil:
		return "at least " + words.Count(listed, "page")
	}
	return words.Count(listed, "page")
}

func (p *page) contents() string {
	listing := records.Listing{Channel: p.found.Channel}
	var things []string
	if pages := p.pages(listing); pages != "" {
		things = append(things, pages)
	}
	if listing.DesktopItem() != nil {
		things = append(things, "a desktop item")
	}
	if listing.ScreenSaver() != nil {
		things = append(things, "a screen saver")
	}
	if len(listing.Software()) > 0 {
		things = append(things, "news of software (nothing is ever installed)")
	}
	return schedule.List(things, "and")
}

func (p *page) choices() *ui.Node {
	modes := ui.El("fieldset modes", ui.Say("legend", "How would you like it?"))
	for _, mode := range []records.Mode{records.List, records.Notify, records.Offline} {
		hint, obstacle := modeHints[mode], p.obstacle(mode)
		if obstacle != "" {
			hint = api.Sentence(obstacle)
		} else if mode == records.Offline && !p.found.CanCopy() {
			hint = "This browser copies its pages, to read with no connection."
		}
		radio := ui.El("input").Attr("type", "radio").Attr("name", "mode").Attr("value", string(mode)).
			Attr("data-action", "mode").Flag("checked", p.choice.Mode == mode).Flag("disabled", obstacle != "")
		modes.Add(ui.El("label mode", radio, ui.Say("strong", parts.ModeNames[mode]), ui.Say("span muted", hint)))
	}
	verb := "Subscribe"
	if p.existing {
		verb = "Save changes"
	}
	return ui.El("form stack choices",
		ui.El("div stack slot", ui.If(p.existing, parts.Notice("note", "you already have this channel")), p.login()),
		modes,
		p.scope(), p.finerScope(),
		ui.El("div stack slot", p.interval(), p.consent(),
			ui.If(p.adds() && !p.found.About.Owner, ui.Say("p muted small", "This instance then keeps a public copy of it, and lists it in its guide.")),
			ui.If(p.adds() && p.found.About.Owner && !p.asksForLogin(), parts.Checkbox("Make it public: list it in the guide, for anyone to read.", "public", p.choice.Public)),
			parts.Problem(p.problem)),
		ui.El("div row",
			ui.Say("button button primary large", verb).Attr("type", "submit").Flag("disabled", p.busy),
			ui.Say("span muted small", "No account: your subscriptions stay in this browser.")),
	).Action("subscribe", "")
}

func (p *page) interval() *ui.Node {
	choices := intervalMinutes
	if own := p.choice.IntervalMinutes; own > 0 && !slices.Contains(choices, own) {
		choices = slices.Sorted(slices.Values(append([]int{own}, choices...)))
	}
	list := ui.El("select", parts.Option("0", "On the channel's own schedule"))
	for _, minutes := range choices {
		list.Add(parts.Option(strconv.Itoa(minutes), "Every "+parts.Period(minutes)))
	}
	list.Attr("data-action", "interval").Attr("value", strconv.Itoa(p.choice.IntervalMinutes)).Flag("disabled", p.choice.Mode == records.List)
	return parts.Field("Check for changes", list)
}

func (p *page) consent() *ui.Node {
	if p.found.Channel == nil || p.choice.Mode == records.List {
		return nil
	}
	origin := update.LogOrigin(p.found.Channel)
	question := "Let the publisher count my page views. " + parts.Host(origin) + " is told which pages I read, when and for how long, offline too."
	return ui.If(origin != "", parts.Checkbox(question, "log", p.choice.Log))
}

func (p *page) login() *ui.Node {
	if !p.asksForLogin() {
		return ui.If(p.found.WantsLogin() && !p.found.About.Owner,
			parts.Notice("note", "this channel asks for a login, which an instance takes only from its owner"))
	}
	return ui.El("fieldset stack", ui.Say("legend", "This channel asks for a login"), p.form.Login(),
		ui.If(p.found.Carried != nil && p.found.Carried.Public, ui.Say("p muted small", "The public copy cannot have one, so a login adds a private copy beside it.")),
		ui.If(p.found.Channel == nil, ui.El("div", ui.Button("button", "Read the channel", "login", ""))))
}
