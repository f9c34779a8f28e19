package page

import (
	"errors"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/panels"
)

const pollInterval = 300 * time.Millisecond

type crawl struct {
	panels.Crawl
	// route is the API's address of the channel that was last crawled.
	route string
}

// actOnCrawl reports whether the action was the crawl panel's.
func (p *page) actOnCrawl(action, value string) bool {
	c := &p.crawl
	switch {
	case action == "crawl" && c.Running:
	case action == "crawl":
		c.Running, c.Failure, c.Waiting, c.Progress = true, "", "", api.Progress{}
		c.SetManifest(nil)
		p.drawCrawl()
		if err := p.runCrawl(); err != nil {
			c.Failure = api.Sentence(err.Error())
		}
		c.Running = false
	case action == "crawl-sort":
		c.Sort(value)
	case action == "crawl-delete":
		if err := ui.FetchJSON("DELETE", c.route, nil, nil); err != nil {
			p.host.report(err)
		} else {
			c.SetManifest(nil)
		}
	case action == "more" && value == "manifest":
		c.Shown.More(value)
	default:
		return false
	}
	p.drawCrawl()
	return true
}

func (p *page) drawCrawl() { p.draw("view-crawl", p.crawl.Draw()...) }

func (p *page) runCrawl() error {
	c := &p.crawl
	status, err := p.subscribe()
	for err == nil && status.State == api.Crawling {
		c.Progress, c.Waiting = status.Progress, status.Waiting
		p.drawCrawl()
		time.Sleep(pollInterval)
		status = api.Status{}
		err = ui.FetchJSON("GET", c.route, nil, &status)
	}
	if err != nil {
		return err
	}
	c.NeedsLogin = c.Owner && status.NeedsLogin
	if status.State == api.Failed {
		return errors.New("the crawl failed: " + status.LastError)
	}
	var manifest panels.Manifest
	if err := ui.FetchJSON("GET", c.route+"/manifest", nil, &manifest); err != nil {
		return err
	}
	c.Failure = status.LastError
	c.SetManifest(&manifest)
	return nil
}

func (p *page) subscribe() (status api.Status, err error) {
	file, err := p.host.file()
	if err != nil {
		return status, err
	}
	address, err := weburl.Parse(file.Address)
	if err != nil {
		return status, errors.New("fill in “Published at”, above the source, so that the crawl knows where the pages are")
	}
	request := api.Subscribe{URL: address.String(), TimeZone: ui.Value("zone")}
	if p.crawl.Owner {
		// An address of its own keeps a trial from replacing a real subscription to the same file.
		trial, _ := address.Resolve("?channelbar-preview")
		request.URL, request.Source = trial.String(), file.Text
	}
	if p.crawl.NeedsLogin {
		// The fields are emptied, so that what was typed for one site never goes to the next.
		request.Username, request.Password = ui.Value("crawl-user"), ui.Value("crawl-password")
		ui.Find(ui.ByID("view-crawl"), "form").Call("reset")
	}
	if err := ui.FetchJSON("POST", "api/channels", request, &status); err != nil {
		return status, err
	}
	p.crawl.route = "api/channels/" + status.ID
	if p.crawl.Owner && status.State != api.Crawling {
		err = ui.FetchJSON("POST", p.crawl.route+"/refresh?force=true", nil, &status)
	}
	return status, err
}
