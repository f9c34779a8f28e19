package crawl_test

import (
	"testing"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

func TestAPageThatScriptsDraw(t *testing.T) {
	const shell = `<!doctype html><div id=app></div><script src=app.js></script>`
	h := unsteady(siteAt(t, "", map[string]string{"next": ""}), 1)
	h.Web.Pages[home], h.Web.Pages[home+"app.js"], h.Web.Pages[home+"data.txt"] = sim.Text(shell), sim.Text("draw()"), sim.Text("data")
	if manifest := h.Finish(); manifest.Complete || manifest.SkippedCounts[snapshot.ReasonNeedsScripts] != 1 {
		t.Fatalf("with nothing to draw it: %+v", manifest)
	}
	expectNotice(h, "scripts would have filled in")

	drawing := crawl.Drawing{Body: []byte(`<title>App</title><p>Drawn <a href=next>on</a>`), Used: []string{home + "data.txt"}}
	h.Config.Draws, h.Answered = true, func(fetch crawl.Fetch, result *crawl.Result) {
		if fetch.Redraw {
			result.Status, result.Header, result.Body = 200, "content-type: text/html\n", []byte(shell)
			result.Draw(fetch, drawing)
		}
	}
	h.Evict()
	manifest := h.Refresh(false)
	expectReady(h)
	file, _, _ := served(h, home)
	sent, _ := file.Response.Body.Load(h.KV.Settled())
	if entryOf(t, manifest, home+"data.txt"); pathsOf(manifest) != "/ /next" || string(sent) != shell {
		t.Errorf("the copy has %s, and the site sent %q", pathsOf(manifest), sent)
	}
	if puts := h.Puts; h.Refresh(false) == nil || h.Puts != puts {
		t.Error("the same drawing was published again")
	}

	drawing = crawl.Drawing{Trouble: snapshot.ReasonRenderFailed}
	if entry := entryOf(t, h.Refresh(false), home); entry.Reason != snapshot.ReasonRenderFailed {
		t.Errorf("after the browser failed: %+v", entry)
	}
	expectText(h, home, "Drawn")
}
