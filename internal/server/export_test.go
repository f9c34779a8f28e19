package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
)

func TestATakeDownLeavesVisitorsExportsAndDigests(t *testing.T) {
	for name, gone := range map[string][]string{"published": {"a"}, "held": {"a", "b", "c", "d"}} {
		t.Run(name, func(t *testing.T) {
			in := newInstance(t, nil)
			in.files[testChannel] = "<CHANNEL><TITLE>Harbour news</TITLE>"
			for _, page := range []string{"a", "b", "c", "d", "e"} {
				in.files[testChannel] += `<ITEM HREF="` + page + `.html"/>`
				in.files["https://a.test/"+page+".html"] = "<title>Notice-" + page + "</title>Words-" + page
			}
			in.files[testChannel] += "</CHANNEL>"
			channel := "/api/channels/" + in.subscribe(api.Subscribe{URL: testChannel, Public: true}).ID
			reads := []string{"GET /api/digest", "GET /api/digest?format=csv", "GET " + channel + "/export/atom", "GET " + channel + "/export/warc"}
			tags := map[string]string{}
			for _, read := range reads {
				tags[read] = in.visitor(read, "").want(http.StatusOK, "Words-a").Header().Get("ETag")
			}
			for _, page := range gone {
				delete(in.files, "https://a.test/"+page+".html")
			}
			in.owner("POST "+channel+"/refresh?wait=60", "")
			for _, read := range reads {
				if name == "held" {
					in.owner(read, "").want(http.StatusOK, "Words-a")
				}
				if text := in.visitor(read, "", "If-None-Match", tags[read]).want(http.StatusOK, "Words-e").Body.String(); strings.Contains(text, "Words-a") {
					t.Errorf("%s still has the page:\n%s", read, text)
				}
			}
			in.visitor(reads[2], "").header("Content-Disposition", `inline; filename="harbour-news.atom"`)
		})
	}
}

func TestAPreviewSaysWhatAPageIsTakenFor(t *testing.T) {
	const page = "https://a.test/blog.html"
	in := newInstance(t, nil)
	in.files[page] = `<html><title>Blog</title><link rel=alternate type="application/rss+xml" title="Posts" href="feed"><a href="one.html">"One"</a>`
	in.files["https://a.test/feed"] = "<rss><channel><title>Posts</title><item><title>Gale</title></item></channel></rss>"
	for as, want := range map[string]string{"": "feed rss Gale", "site": `site page "One"`} {
		var answer struct {
			previewed
			Text string `json:"text"`
		}
		in.owner("POST /api/preview", toJSON(api.Subscribe{URL: page, Overrides: api.Overrides{As: as}})).want(http.StatusOK).into(&answer)
		got := string(answer.As) + " " + string(answer.Format) + " " + answer.Report.Channel.Children[0].Title
		if got != want || answer.Feeds[0] != (source.Feed{URL: "https://a.test/feed", Title: "Posts"}) || !strings.HasSuffix(answer.Text, "</CHANNEL>\n") {
			t.Errorf("as %q: got %q, want %q, in %+v", as, got, want, answer)
		}
	}
}
