// Package guidepage lists an instance's channels and, for its owner, looks after them.
package guidepage

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

const (
	crawlPoll = time.Second
	// listPolls is how many of those pass before the whole list is read again.
	listPolls = 30
)

type page struct {
	reader *update.Reader
	// hasStorage is false in a browser that blocks it, which then holds no copies either.
	hasStorage bool
	view       *ui.View

	about api.Instance
	list  api.List
	// failure is why there is no list.
	failure error
	query   string

	adding adding
	// panel names what is unfolded in the card of the channel open.
	open, panel string
	hits        hits
	mail        instance.Mail
	// problems holds the last refusal by channel id.
	problems map[string]error
}

// adding is the state of the owner's form.
type adding struct {
	public, withLogin, busy bool
	problem                 error
	// added counts its successes, each of which empties it.
	added int
}

// Start draws the guide and keeps it current.
func Start(reader *update.Reader, hasStorage bool) {
	p := &page{reader: reader, hasStorage: hasStorage, view: ui.NewView("app"), problems: map[string]error{}}
	ui.OnAction(ui.ByID("app"), p.act)
	p.load()
	if p.failure == nil && !p.about.Owner && hasStorage {
		p.failure = reader.ForgetPrivate()
		browser.TellOtherTabs()
	}
	p.draw()
	if p.about.Worker {
		go p.watch()
	}
}

func (p *page) load() {
	about, err := p.reader.Instance.About("")
	var list api.List
	if err == nil && about.Worker {
		list, err = p.reader.Instance.Channels()
	}
	if p.failure = err; err != nil {
		return
	}
	slices.SortFunc(list.Channels, func(a, b api.Status) int {
		return cmp.Or(cmp.Compare(strings.ToLower(title(a)), strings.ToLower(title(b))), cmp.Compare(a.ID, b.ID))
	})
	p.about, p.list = about, list
}

// watch follows the crawls for the owner. The list has only their start and end.
func (p *page) watch() {
	for polls := 1; ; polls++ {
		time.Sleep(crawlPoll)
		if !p.about.Owner || ui.Body().Get("ownerDocument").Get("hidden").Bool() {
			continue
		}
		stale := polls%listPolls == 0
		for _, status := range slices.Clone(p.list.Channels) {
			if status.State == api.Crawling && status.Waiting == "" {
				stale = !p.follow(status.ID) || stale
			}
		}
		if stale {
			p.load()
			p.draw()
		}
	}
}

// follow shows one channel's own status, and reports whether it is still crawling.
func (p *page) follow(id string) bool {
	status, err := p.reader.Instance.Status(id)
	if shown := p.channel(id); err == nil && shown != nil {
		*shown = status
		p.draw()
	}
	return status.State == api.Crawling
}

func (p *page) channel(id string) *api.Status {
	if at := slices.IndexFunc(p.list.Channels, func(status api.Status) bool { return status.ID == id }); at >= 0 {
		return &p.list.Channels[at]
	}
	return nil
}

func title(status api.Status) string { return cmp.Or(status.Title, status.URL) }

func (p *page) act(action, value string) {
	switch action {
	case "search":
		p.query = value
	case "public":
		p.adding.public = value == "true"
	case "with-login":
		p.adding.withLogin, p.open = value == "true", ""
	case "add":
		p.add()
	case "sign-out":
		p.signOut()
	case "hits-item":
		p.hits.item = value
	case "hits-days":
		p.hits.days, _ = strconv.Atoi(value)
	default:
		if status := p.channel(value); status != nil {
			p.problems[value] = p.actOn(*status, action)
		}
	}
	p.draw()
}

func (p *page) actOn(status api.Status, action string) (err error) {
	switch action {
	case panelSettings, panelHits:
		if p.open == status.ID && p.panel == action {
			p.open = ""
			return nil
		}
		if action == panelHits {
			err = p.loadHits(status.ID)
		} else {
			p.mail, err = p.reader.Instance.Mail(status.ID)
		}
		if err == nil {
			// The page has one pair of login fields at a time.
			p.open, p.panel, p.adding.withLogin = status.ID, action, false
		}
		return err
	case "refresh", "force":
		err = p.reader.Instance.Refresh(status.ID, action == "force")
	case "adjust":
		settings := chosenSettings(status)
		if err = cmp.Or(p.saveMail(status.ID), p.reader.Instance.Adjust(status.ID, settings)); err == nil {
			p.open = ""
		}
	case "clear-hits":
		if browser.Confirm("Delete all the page views of " + title(status) + "?") {
			err = cmp.Or(p.reader.Instance.ClearHits(status.ID), p.loadHits(status.ID))
		}
	case "remove":
		if browser.Confirm("Remove " + title(status) + " and its copy from this instance?") {
			err = p.reader.Instance.Remove(status.ID)
			p.load()
		}
		return err
	}
	p.follow(status.ID)
	return err
}

func (p *page) add() {
	request := api.Subscribe{URL: parts.Typed(ui.Value("address")), Public: p.adding.public, TimeZone: p.reader.Zone}
	if p.adding.withLogin {
		request.Username, request.Password, request.Public = ui.Value("username"), ui.Value("password"), false
	}
	p.adding.busy, p.adding.problem = true, nil
	p.draw()
	err := p.subscribe(request)
	if err == nil {
		p.adding, p.query = adding{added: p.adding.added + 1}, ""
		p.load()
		return
	}
	p.adding.busy, p.adding.problem = false, err
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.NeedsLogin {
		p.adding.withLogin, p.open = true, ""
	}
}

// subscribe looks at the address first, so that a mistake in it is refused and not kept as a failing channel.
func (p *page) subscribe(request api.Subscribe) error {
	if slices.ContainsFunc(p.list.Channels, func(s api.Status) bool { return s.URL == request.URL && s.Public == request.Public }) {
		return errors.New("this instance carries that channel already")
	}
	if _, _, err := p.reader.Instance.Preview(request); err != nil {
		return err
	}
	_, err := p.reader.Instance.Subscribe(request)
	return err
}

func (p *page) signOut() {
	signOut := p.reader.Instance.SignOut
	if p.hasStorage {
		signOut = p.reader.SignOut
	}
	err := signOut()
	browser.TellOtherTabs()
	p.open = ""
	p.load()
	p.failure = cmp.Or(err, p.failure)
}
