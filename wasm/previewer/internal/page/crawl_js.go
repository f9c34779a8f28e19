package page

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/crawler"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/panels"
)

const (
	pollInterval = 150 * time.Millisecond
	// trialQuery gives a trial on the instance an address of its own, so that it replaces no real subscription.
	trialQuery = "?channelbar-preview"
	// trialMinutes is the longest interval that there is, which keeps a trial off its schedule.
	trialMinutes = 10 * 365 * 24 * 60
)

type crawl struct {
	panels.Crawl
	folder *siteFolder
	// route is the API's address of the channel that was last crawled.
	route string
	// round changes when the crawl that is running is no longer wanted.
	round int
}

// forget drops the last crawl, and ends it if that is the browser's.
func (c *crawl) forget() {
	if route := c.route; c.Local && route != "" {
		go askCrawler(js.Undefined(), "DELETE", route, nil) //nolint:errcheck // It goes with the page in any case.
	}
	c.round++
	c.route, c.Running, c.Failure, c.Waiting, c.Progress = "", false, "", "", api.Progress{}
	c.SetManifest(nil)
}

func askCrawler(folder js.Value, method, path string, body []byte) ([]byte, error) {
	status, _, answer, err := crawler.FetchWith(folder, method, path, body)
	if err != nil {
		return nil, err
	}
	return answer, (&ui.Response{Status: status, Body: answer}).Err()
}

// ask calls the API of whichever made the last crawl.
func (c *crawl) ask(folder js.Value, method, path string, body, result any) error {
	if !c.Local {
		return ui.FetchJSON(method, path, body, result)
	}
	encoded, _ := json.Marshal(body) // It is plain values.
	answer, err := askCrawler(folder, method, path, encoded)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, result)
}

// actOnCrawl reports whether the action was the crawl panel's.
func (p *page) actOnCrawl(action, value string) bool {
	c := &p.crawl
	switch {
	case action == "crawl" && c.Running:
	case action == "crawl":
		p.startCrawl(value == "here")
	case action == "crawl-stop":
		c.forget()
	case action == "crawl-sort":
		c.Sort(value)
	case action == "crawl-folder":
		p.useFolder(nil)
	case action == "crawl-zip":
		p.host.report(p.downloadCopy())
	case action == "crawl-delete":
		p.host.report(p.deleteTrial(value))
	case action == "more" && (value == "manifest" || value == "dead"):
		c.Shown.More(value)
	default:
		return false
	}
	p.drawCrawl()
	return true
}

func (p *page) drawCrawl() { p.draw("view-crawl", p.crawl.Draw()...) }

func (p *page) startCrawl(here bool) {
	c := &p.crawl
	c.forget()
	p.host.tell("trial", "")
	round := c.round
	c.Running = true
	p.drawCrawl()
	err := p.runCrawl(here, func() bool { return round == c.round })
	if round == c.round {
		if c.Running = false; err != nil {
			c.Failure = api.Sentence(err.Error())
		}
	}
	p.listTrials()
}

func (p *page) runCrawl(here bool, wanted func() bool) error {
	c, none := &p.crawl, js.Undefined()
	status, err := p.subscribe(here)
	route := "api/channels/" + status.ID
	if err == nil && !wanted() && strings.HasPrefix(status.ID, "trial-") {
		_, err = askCrawler(none, "DELETE", route, nil)
	}
	for err == nil && wanted() {
		if c.route = route; status.State != api.Crawling {
			return p.showCrawl(status, wanted)
		}
		c.Progress, c.Waiting = status.Progress, status.Waiting
		p.drawCrawl()
		time.Sleep(pollInterval)
		if status = (api.Status{}); wanted() {
			err = c.ask(none, "GET", route, nil, &status)
		}
	}
	return err
}

func (p *page) showCrawl(status api.Status, wanted func() bool) error {
	c := &p.crawl
	c.NeedsLogin = c.Owner && status.NeedsLogin
	if status.State == api.Failed {
		return errors.New("the crawl failed: " + status.LastError)
	}
	var listed manifest.Manifest
	if err := c.ask(js.Undefined(), "GET", c.route+"/manifest", nil, &listed); err != nil {
		return err
	}
	root := "copy/" + status.ID + "/"
	if c.Local {
		root = "trial/" + root
		if shown, _ := ui.Await(p.host.Call("serveTrials")); !shown.Truthy() {
			root = ""
		}
	}
	if wanted() {
		c.Failure, c.Root = status.LastError, root
		c.SetManifest(&listed)
		p.host.tell("trial", root+" "+status.URL)
	}
	return nil
}

// subscribe has the instance crawl where it would, and otherwise the browser.
func (p *page) subscribe(here bool) (status api.Status, err error) {
	c := &p.crawl
	file, err := p.host.file()
	if err != nil {
		return status, err
	}
	name := p.host.source().Name
	if file.Address == "" && c.folder != nil {
		file.Address = c.folder.standInAddress(name)
	}
	address, err := weburl.Parse(file.Address)
	if err != nil {
		return status, errors.New("fill in “Published at”, above the source, or choose the site's folder, so that the crawl knows where the pages are")
	}
	request := api.Subscribe{URL: address.String(), TimeZone: ui.Value("zone")}
	switch c.Local = here || c.folder != nil || !p.instanceCarries(address, false); {
	case c.Local:
		request.Source = file.Text
		return status, c.ask(c.folder.place(name, address), "POST", "api/channels", request, &status)
	case c.Owner:
		trial, _ := address.Resolve(trialQuery)
		request.URL, request.Source, request.IntervalMinutes = trial.String(), file.Text, trialMinutes
	}
	if c.NeedsLogin {
		// The fields are emptied, so that what was typed for one site never goes to the next.
		request.Username, request.Password = ui.Value("crawl-user"), ui.Value("crawl-password")
		ui.Find(ui.ByID("view-crawl"), "form").Call("reset")
	}
	err = ui.FetchJSON("POST", "api/channels", request, &status)
	if err == nil && c.Owner && status.State != api.Crawling {
		err = ui.FetchJSON("POST", "api/channels/"+status.ID+"/refresh?force=true", nil, &status)
	}
	return status, err
}

// listTrials shows the owner those that the instance holds, from whichever visit.
func (p *page) listTrials() {
	var list api.List
	if p.crawl.Owner && ui.FetchJSON("GET", "api/channels", nil, &list) == nil {
		p.crawl.Trials = slices.DeleteFunc(list.Channels, func(status api.Status) bool { return !strings.HasSuffix(status.URL, trialQuery) })
		p.drawCrawl()
	}
}

func (p *page) deleteTrial(id string) error {
	c, route := &p.crawl, "api/channels/"+id
	if err := ui.FetchJSON("DELETE", route, nil, nil); err != nil {
		return err
	}
	c.Trials = slices.DeleteFunc(c.Trials, func(status api.Status) bool { return status.ID == id })
	if route == c.route {
		c.forget()
		p.host.tell("trial", "")
	}
	return nil
}

func (p *page) downloadCopy() error {
	packed, err := askCrawler(js.Undefined(), "GET", p.crawl.route+"/export/zip", nil)
	if err == nil {
		name := p.host.source().Name
		ui.Download(name[:max(0, strings.LastIndexByte(name, '.'))]+".zip", "application/zip", packed)
	}
	return err
}
