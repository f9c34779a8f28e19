// Package subscribepage is the page that a subscribe button opens.
package subscribepage

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

type page struct {
	reader   *update.Reader
	view     *ui.View
	pictures bar.Loader

	address string
	found   update.Found
	choice  update.Choice
	// form holds the login and what is to be copied.
	form parts.Form
	// examined is what the instance takes the address for, and feeds are those of the page there.
	examined instance.Examined
	feeds    []instance.Feed
	// storedPages counts those of the instance's copy, if that is known.
	storedPages int
	// existing is set when the visitor has the channel already, and is changing how.
	existing bool
	busy     bool
	problem  error
}

// Start shows the channel that the page's ?url= names. Without one, the page's own form asks for it.
func Start(reader *update.Reader) {
	query, _ := url.ParseQuery(strings.TrimPrefix(js.Global().Get("location").Get("search").String(), "?"))
	p := &page{reader: reader, view: ui.NewView("app"), address: parts.Typed(query.Get("url")), form: parts.Form{}}
	if p.address == "" {
		return
	}
	p.pictures.OnChange = p.draw
	ui.OnAction(ui.ByID("app"), p.act)
	p.find(update.Credentials{})
}

func (p *page) find(credentials update.Credentials) {
	p.found = p.reader.Find(p.address, credentials)
	p.choice.Mode = records.Notify
	if !p.offers(records.Notify) {
		p.choice.Mode = records.List
	}
	if subscription, err := p.reader.Records.Subscription(p.found.URL); err == nil {
		p.existing = true
		p.choice = update.Choice{Mode: subscription.Mode, IntervalMinutes: subscription.IntervalMinutes}
		p.choice.Log = p.found.Channel != nil && update.Logs(subscription, p.found.Channel)
	}
	if p.found.Channel != nil {
		js.Global().Get("document").Set("title", "Subscribe to "+p.title()+" – Channelbar")
	}
	login := p.found.Credentials
	if channel := p.found.Channel; channel != nil && channel.Login != nil && !login.Given() {
		login = update.Credentials{Username: channel.Login.User, Password: channel.Login.Password}
	}
	p.form["username"], p.form["password"] = login.Username, login.Password
	p.linkToFile()
	p.draw()

	// The page is of use without these.
	if p.found.Carried != nil {
		p.countPages(*p.found.Carried)
	} else if p.found.Channel != nil && p.found.CanCopy() {
		_ = p.examine()
	}
	p.draw()
}

func (p *page) countPages(carried api.Status) {
	if !parts.HasCopy(carried) || carried.Entries > parts.QuickManifest {
		return
	}
	if listed, err := p.reader.Instance.Manifest(carried.ID); err == nil {
		p.storedPages = 0
		for _, entry := range listed.Entries {
			if entry.Role == manifest.RolePage && entry.Redirect == "" {
				p.storedPages++
			}
		}
	}
}

// linkToFile points the link for old browsers at what was found.
func (p *page) linkToFile() {
	ui.Show("direct", p.found.URL != "")
	ui.ByID("channel-file").SetAttribute("href", p.found.URL)
}

func (p *page) act(action, value string) {
	meaning := p.form["as"]
	if name, _ := p.form.Take(action, value); name == "as" {
		p.chooseMeaning(meaning)
	}
	switch action {
	case "mode":
		p.choice.Mode = records.Mode(value)
	case "interval":
		p.choice.IntervalMinutes, _ = strconv.Atoi(value)
	case "log":
		p.choice.Log = value == "true"
	case "public":
		p.choice.Public = value == "true"
	case "login":
		p.find(p.credentials())
	case "subscribe":
		p.subscribe()
	}
	p.draw()
}

func (p *page) credentials() update.Credentials {
	if !p.asksForLogin() {
		return p.found.Credentials
	}
	return update.Credentials{Username: p.form["username"], Password: p.form["password"]}
}

func (p *page) subscribe() {
	if p.busy {
		return
	}
	found := p.found
	found.Credentials = p.credentials()
	if found.Credentials.Given() && found.Carried != nil && found.Carried.Public {
		found.Carried = nil // A login needs a private channel.
	}
	publishes := p.adds() && !found.Credentials.Given() && (p.choice.Public || !found.About.Owner)
	if warning := parts.QueryWarning(found.URL); publishes && warning != "" && !browser.Confirm(warning+" Subscribing here publishes it. Go on?") {
		return
	}
	p.choice.Overrides = p.overrides()
	p.busy, p.problem = true, nil
	p.draw()
	address, err := p.reader.Subscribe(found, p.choice)
	p.busy, p.problem = false, err
	if err == nil {
		browser.TellOtherTabs()
		js.Global().Get("location").Call("assign", parts.ReaderPage(address))
	}
}

func (p *page) title() string {
	if p.found.Channel != nil && p.found.Channel.Title != "" {
		return p.found.Channel.Title
	}
	return parts.Host(p.found.URL)
}

// asksForLogin is true only for the owner, since an instance takes credentials from nobody else.
func (p *page) asksForLogin() bool {
	if carried := p.found.Carried; carried != nil {
		return p.found.About.Owner && carried.NeedsLogin
	}
	return p.found.About.Owner && p.found.WantsLogin()
}

func (p *page) offers(mode records.Mode) bool { return p.obstacle(mode) == "" }

// obstacle says why a mode cannot be had, or is empty.
func (p *page) obstacle(mode records.Mode) string {
	switch {
	case mode == records.List:
		return ""
	case p.found.Channel == nil && p.found.Carried == nil:
		return "this needs a channel that can be read"
	case mode == records.Notify:
		return ""
	case !p.found.CanKeep():
		return cmp.Or(p.found.About.Reason, "this site is only static files, with no worker to make a copy")
	}
	if err := browser.CanKeepOffline(); err != nil {
		return err.Error()
	}
	return ""
}
