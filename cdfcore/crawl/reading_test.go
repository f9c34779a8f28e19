package crawl_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
)

// readIndex reads a list of files that are lists of pages, as a sitemap index is.
func readIndex(file *source.File, origin source.Origin) (*source.Reading, error) {
	channel := &cdfcore.Channel{}
	var failed error
	for _, url := range strings.Fields(string(file.Body)) {
		part, err := origin.Fetch(url)
		if failed = errors.Join(failed, err); err != nil {
			continue
		}
		for _, page := range strings.Fields(string(part.Body)) {
			channel.Children = append(channel.Children, &cdfcore.Node{URL: page})
		}
	}
	return &source.Reading{Channel: channel}, failed
}

func indexedChannel(t *testing.T) *sim.Host {
	h := unsteady(channelOf(t, ""), 1)
	h.Config.Read = readIndex
	var index []string
	for i := range 5 {
		part, page := fmt.Sprintf("http://a.test/%d.txt", i), fmt.Sprint("http://a.test/", i)
		index = append(index, part)
		h.Web.Pages[part], h.Web.Pages[page] = sim.Text(page), numberPage(i)
	}
	h.Web.Pages[channelURL] = sim.Text(strings.Join(index, " "))
	return h
}

func TestReaderAsksForMoreFiles(t *testing.T) {
	h := indexedChannel(t)
	if entries := h.Finish().Entries; len(entries) != 5 || len(h.Web.TakeRequests()) != 12 {
		t.Fatalf("entries: %+v", entries)
	}
	h.Web.Pages["http://a.test/4.txt"] = sim.Text("")
	manifest := h.Refresh(false)
	if diff := cmp.Diff([]string{"http://a.test/4"}, manifest.Removed); diff != "" || len(manifest.Entries) != 4 {
		t.Errorf("after one part changed and the rest answered 304: %d entries, %s", len(manifest.Entries), diff)
	}
}

func TestFurtherFilesKeepTheRules(t *testing.T) {
	for want, change := range map[string]func(*sim.Host){
		"robots.txt forbids it": func(h *sim.Host) { h.Web.Pages["http://a.test/robots.txt"] = sim.Text("User-agent: *\nDisallow: /") },
		"private or local":      func(h *sim.Host) { h.Web.Pages[channelURL] = sim.Text("http://10.0.0.1/0.txt") },
		"only http and https":   func(h *sim.Host) { h.Web.Pages[channelURL] = sim.Text("file:///0.txt") },
		"HTTP 500":              func(h *sim.Host) { h.Web.Pages["http://a.test/2.txt"] = sim.Page{Status: 500} },
		"sources may come to":   func(h *sim.Host) { h.Config.Limits.MaxSources = 120 },
		"a fault in Channelbar": func(h *sim.Host) {
			h.Config.Read = func(*source.File, source.Origin) (*source.Reading, error) { panic("oops") }
		},
	} {
		h := indexedChannel(t)
		change(h)
		h.Finish()
		if status := h.Crawler().Status(); status.State != api.Failed || !strings.Contains(status.LastError, want) || h.Puts > 0 {
			t.Errorf("want %q and no put, got %d puts and %+v", want, h.Puts, status)
		}
	}
}

func TestReaderSeesTheLastSuccessfulUpdate(t *testing.T) {
	h := unsteady(channelOf(t, ""), 1)
	h.Config.Read = func(file *source.File, origin source.Origin) (*source.Reading, error) {
		channel := &cdfcore.Channel{Node: cdfcore.Node{URL: channelURL, Title: string(file.Body), Abstract: string(origin.Memory())}}
		if previous := origin.Previous(); previous != nil {
			channel.Title += " after " + previous.Title
		}
		return &source.Reading{Channel: channel, Memory: append(origin.Memory(), file.Body[0])}, nil
	}
	for _, page := range []sim.Page{sim.Text("one"), {Status: 500}, sim.Text("two"), sim.Text("three")} {
		h.Web.Pages[channelURL] = page
		h.Refresh(false)
	}
	channel, err := h.Crawler().Head().Current.Channel(h.KV.Settled())
	if err != nil || channel.Title != "three after two after one" || channel.Abstract != "ot" {
		t.Errorf("%+v, %v", channel, err)
	}
}

func TestStandIns(t *testing.T) {
	const post = "http://a.test/post"
	h := unsteady(channelOf(t, `<ITEM HREF="post#top" LASTMOD="2027-01-01T00:00"/><ITEM HREF="other"/>`), 1)
	h.Web.Pages["http://a.test/other"] = sim.Text("other")
	h.Web.Pages["http://a.test/i.gif"] = sim.Text("image")
	var standIn source.StandIn
	h.Config.Read = func(file *source.File, origin source.Origin) (*source.Reading, error) {
		reading, err := source.ReadCDF(file, origin)
		reading.StandIns = map[string]source.StandIn{post + "#top": standIn}
		return reading, err
	}
	summary := func(text string) source.StandIn { return source.StandIn{HTML: []byte(text)} }
	for _, step := range []struct {
		name    string
		standIn source.StandIn
		page    sim.Page
		want    string
	}{
		{"no page is asked for", source.StandIn{HTML: []byte("a"), Always: true}, sim.Text("real"), "new true a, 1 entries"},
		{"the page is missing", summary("<img src=i.gif>"), sim.Page{Status: 404}, "changed true <img src=i.gif>, 2 entries"},
		{"it is still missing", summary("<img src=i.gif>"), sim.Page{Status: 404}, "unchanged true <img src=i.gif>, 2 entries"},
		{"it has left the feed", source.StandIn{}, sim.Page{Status: 410}, "unchanged true <img src=i.gif>, 2 entries"},
		{"the page appears", summary("b"), sim.Text("real"), "changed false real, 1 entries"},
		{"the page goes again", summary("b"), sim.Page{Status: 404}, "stale false real, 1 entries"},
	} {
		standIn, h.Web.Pages[post] = step.standIn, step.page
		// Only force gets past the LASTMOD of a page that was had.
		manifest := h.Refresh(step.name == "the page goes again")
		file, _, body := served(h, post)
		if got := fmt.Sprintf("%s %v %s, %d entries", manifest.Entries[0].State, file.StandIn, body, len(manifest.Entries)-1); got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}

func TestASiteMaySendTheCrawlOffForACookie(t *testing.T) {
	h := unsteady(channelOf(t, `<ITEM HREF="p"/>`), 1)
	h.Web.Pages["http://a.test/p"] = sim.Text("p")
	h.Web.Pages["http://a.test/login"] = sim.Page{Status: 302, Header: "set-cookie: a=1\nlocation: /c.cdf\n"}
	h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
		cookies := fetch.Header.Get("cookie")
		if fetch.URL == channelURL {
			return sim.Page{Status: 302, Header: "location: /login\n"}, cookies == ""
		}
		return sim.Page{Status: 302, Header: "set-cookie: b=2\nlocation: /p\n"}, fetch.URL == "http://a.test/p" && cookies != "a=1; b=2"
	}
	h.Finish()
	if _, _, body := served(h, "http://a.test/p"); string(body) != "p" {
		t.Errorf("got %q", body)
	}
}

func TestALargeSourceSurvivesRestartsAndA304(t *testing.T) {
	for _, bare := range []bool{false, true} {
		h := unsteady(channelOfPages(t, 9, numberPage), 1)
		h.Web.Pages[channelURL] = sim.Page{Bare: bare, Body: append(bytes.Repeat([]byte(" "), 2<<20), h.Web.Pages[channelURL].Body...)}
		for range 2 {
			if manifest := h.Refresh(false); len(manifest.Entries) != 9 {
				t.Fatalf("%+v", manifest)
			}
		}
		if asked := timesOf(h.Web.Requests, channelURL); len(asked) != 2 || (h.Web.Requests[11].Status == 200) != bare {
			t.Errorf("it was asked for at %v, and then answered %d", asked, h.Web.Requests[11].Status)
		}
	}
}
