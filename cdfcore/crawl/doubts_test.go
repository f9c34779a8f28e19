package crawl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

func onlyAt(paths []string, bad badDay) badDay {
	return func(url string, now time.Time) (sim.Page, bool) {
		page, _ := bad(url, now)
		return page, slices.Contains(paths, strings.TrimPrefix(url, home))
	}
}

func TestDoubtAboutManyLastsUntilEachRecovers(t *testing.T) {
	names := manyTopics(10)
	h := harbour(t, "feed", names)
	before := pagesOf(h.Served())
	publishHarbour(h.Web, home, append(names, "fresh"))
	have(h, onlyAt([]string{"berth0", "berth1", "berth2", "fresh"}, badDays["a challenge"]))
	manifest := h.Refresh(false)
	expectNotice(h, "The last good copy of 3 files is kept")
	if entry := entryOf(t, manifest, home+"berth1"); entry.Reason != snapshot.ReasonDoubtful || entry.SHA256 != before[entry.URL] || manifest.Complete {
		t.Errorf("%+v", entry)
	}
	if entryOf(t, manifest, home+"berth1.gif"); !entryOf(t, manifest, home+"fresh").StandIn {
		t.Error("the new post's own text does not stand in")
	}

	have(h, onlyAt([]string{"berth1"}, badDays["a challenge"]))
	h.Pass(20 * time.Minute)
	if entryOf(t, h.Served(), home+"fresh").StandIn || entryOf(t, h.Served(), home+"berth0").Reason != "" {
		t.Error("the pages were not asked for again on the back-off")
	}
	h.Pass(30 * day)
	if pagesOf(h.Served())[home+"berth1"] != before[home+"berth1"] || h.Crawler().Status().Doubted != 1 {
		t.Error("the last page that gives the doubted answer was believed")
	}
	h.Do((*crawl.Crawler).Accept)
	h.Finish()
	expectReady(h)
}

func TestDoubtAboutOneFileEndsAfterAWeek(t *testing.T) {
	for path, page := range map[string]sim.Page{
		"tides":     sim.Text("<html><body> </body></html>"),
		"tides.gif": {Header: "content-type: text/html\n", Body: []byte("<p>No such picture")},
		"s.css":     redirectTo("/tides", ""),
	} {
		h := harbour(t, "cdf", topics)
		before := entryOf(t, h.Served(), home+path)
		h.Web.Pages[home+path] = page
		h.Refresh(false)
		h.Pass(6 * day)
		if entry := entryOf(t, h.Served(), home+path); entry.SHA256 != before.SHA256 || entry.Reason != snapshot.ReasonDoubtful {
			t.Errorf("after six days: %+v", entry)
		}
		h.Pass(3 * day)
		if expectReady(h); entryOf(t, h.Served(), home+path).SHA256 == before.SHA256 {
			t.Errorf("%s is still doubted", path)
		}
	}
}

func TestStubsHaveNoContentToLose(t *testing.T) {
	for _, stub := range []string{`<p>Nothing here yet, %[1]s.`, `<meta http-equiv=refresh content="0;url=/%[2]s"><p>Moved, %[1]s, to /%[2]s`} {
		h := harbour(t, "cdf", manyTopics(10))
		for _, word := range []string{"sorry", "alas"} {
			for i, name := range manyTopics(4) {
				h.Web.Pages[home+name] = sim.Text(fmt.Sprintf(stub, word, fmt.Sprint("berth", i+4)))
			}
			if word == "sorry" {
				h.Do((*crawl.Crawler).Accept)
			}
			h.Refresh(false)
			expectReady(h)
		}
	}
}

func TestAFirstCopyOfOneAnswerIsNotComplete(t *testing.T) {
	world := sim.NewWorld(t)
	publishHarbour(world.Web, home, topics)
	world.Web.Pages[channelURL] = sim.Text(strings.ReplaceAll(string(world.Web.Pages[channelURL].Body), "<ITEM", `<ITEM LASTMOD="2026-01-01"`))
	h := subscribe(world, kinds["cdf"])
	have(h, badDays["a challenge"])
	if h.Finish().Complete {
		t.Error("it is complete")
	}
	expectNotice(h, "pages have one and the same text")
	h.Web.Intercept = nil
	h.NextUpdate()
	expectReady(h)
	if _, _, body := served(h, home+"tides"); !strings.Contains(string(body), "sailor") {
		t.Errorf("the date has kept %q", body)
	}
}

func TestAFirstCopyOfNothingFails(t *testing.T) {
	for name, want := range map[string]string{"robots.txt": "robots.txt forbids it", "an empty listing": "lists no page"} {
		world := sim.NewWorld(t)
		publishHarbour(world.Web, home, topics)
		h := subscribe(world, kinds["cdf"])
		have(h, badDays[name])
		h.Finish()
		if status := h.Crawler().Status(); status.State != api.Failed || !strings.Contains(status.LastError, want) || h.Puts > 0 {
			t.Errorf("%s: %+v", name, status)
		}
	}
}

func TestChangesThatNoReaderSeesAreMinor(t *testing.T) {
	h := harbour(t, "site", topics)
	text := "sailor"
	have(h, func(url string, now time.Time) (sim.Page, bool) {
		if strings.Contains(url, "/count.php?") {
			return sim.Page{Header: "content-type: image/gif\n", Body: []byte("GIF89a")}, true
		}
		if strings.Contains(url, "?sid=") {
			return article("winds"), true
		}
		page := strings.Replace(string(h.Web.Pages[url].Body), "sailor", text, 1)
		return sim.Text(fmt.Sprintf(`%s<!-- %v --><img src="/count.php?id=x&%d" width=2 height=1><a href="/weather?sid=%[3]x">Next</a>`, page, now, now.Unix())), url == home+"tides"
	})
	first := h.Refresh(false)
	h.Pass(time.Hour)
	second := h.Refresh(false)
	for _, entry := range second.Entries {
		if entry.Minor == (entry.State == snapshot.StateUnchanged) {
			t.Errorf("%+v", entry)
		}
	}
	before, after := entryOf(t, first, home+"tides"), entryOf(t, second, home+"tides")
	if !after.Minor || !after.ChangedAt.Equal(before.ChangedAt) || len(second.Removed) > 0 || len(h.Crawler().Status().Notices) > 0 {
		t.Errorf("%+v, and removed %q", after, second.Removed)
	}
	text = "skipper"
	if entry := entryOf(t, h.Refresh(false), home+"tides"); entry.Minor || !entry.ChangedAt.After(before.ChangedAt) {
		t.Errorf("after a real change: %+v", entry)
	}
}

func TestANewPageIsNotStoredAsAnAnswerThatIsDoubtedForOne(t *testing.T) {
	h := harbour(t, "feed", topics)
	publishHarbour(h.Web, home, append([]string{"fresh"}, topics...))
	have(h, onlyAt([]string{"fresh", "weather"}, badDays["nothing"]))
	if manifest := h.Refresh(false); !entryOf(t, manifest, home+"fresh").StandIn || h.Crawler().Status().Doubted != 2 {
		t.Errorf("%+v", manifest.Entries)
	}
}

func TestAPixelThatPagesShareNowAndThenIsMinor(t *testing.T) {
	h := channelOfPages(t, 2, numberPage)
	for i, seconds := range [][2]int{{0, 1}, {1, 1}, {1, 2}} {
		for page, second := range seconds {
			pixel := fmt.Sprint("count.gif?", 1_800_000_000+second)
			h.Web.Pages[home+pixel] = sim.Text("GIF89a")
			h.Web.Pages[fmt.Sprint(home, page)] = sim.Text(fmt.Sprintf(`page %d<img src="%s" width=1 height=1>`, page, pixel))
		}
		manifest := h.Refresh(false)
		news := slices.ContainsFunc(manifest.Entries, func(e snapshot.Entry) bool { return e.State != snapshot.StateUnchanged && !e.Minor })
		if i > 0 && (news || len(manifest.Removed) > 0) {
			t.Errorf("%v: %+v", seconds, manifest)
		}
	}
}
