package server

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/platform"
)

// newLibrary has a channel of five pages on each host.
func newLibrary(t *testing.T, hosts ...string) *testInstance {
	in := newInstance(t, nil)
	for _, host := range hosts {
		items := ""
		for _, name := range []string{"tides", "ferry", "buoys", "winds", "quays"} {
			items += fmt.Sprintf(`<ITEM HREF="%s.html"/>`, name)
			in.files["https://"+host+"/"+name+".html"] = fmt.Sprintf(`<h1>On %s</h1><h2 id=more>More</h2><p>The harbour of %s has %[1]s%[1]s.`, name, host)
		}
		in.files["https://"+host+"/c.cdf"] = "<CHANNEL><TITLE>Harbour</TITLE>" + items + "</CHANNEL>"
	}
	return in
}

func (a testAnswer) found() (urls string) {
	a.t.Helper()
	var answer api.SearchResults
	a.want(http.StatusOK).into(&answer)
	for _, result := range answer.Results {
		urls += strings.TrimPrefix(result.URL, "https://") + " "
	}
	if len(answer.Indexing) > 0 {
		urls += "(indexing)"
	}
	return strings.TrimSpace(urls)
}

func (a testAnswer) finds(want string) {
	a.t.Helper()
	if got := a.found(); got != want {
		a.t.Errorf("%s found %q, want %q", a.request, got, want)
	}
}

func TestSearchShowsAVisitorOnlyPublicChannels(t *testing.T) {
	in := newLibrary(t, "a.test", "b.test")
	public := in.subscribe(api.Subscribe{URL: "https://a.test/c.cdf", Public: true}).ID
	alone := in.visitor("GET /api/search?q=ferryferry", "").want(http.StatusOK,
		`"copy":"/copy/`+public+`/https/a.test/ferry.html#more"`, `"title":"On ferry"`, `{"text":"ferryferry","mark":true}`).Body.String()
	private := in.subscribe(api.Subscribe{URL: "https://b.test/c.cdf"}).ID
	if got := in.visitor("GET /api/search?q=ferryferry", "").Body.String(); got != alone {
		t.Errorf("a private channel changed a visitor's answer to %s", got)
	}
	in.visitor("GET /api/search?q=ferry&channel="+private, "").refused(http.StatusNotFound, "no such channel")
	in.visitor("GET /api/search?q=ferry&channel="+private+"&channel="+public, "").finds("a.test/ferry.html")
	in.owner("GET /api/search?q=ferry&channel="+private, "").finds("b.test/ferry.html")
	for query, want := range map[string]int{"": 10, "&limit=3": 3} {
		if got := in.owner("GET /api/search?q=harbour"+query, "").found(); len(strings.Fields(got)) != want {
			t.Errorf("%q found %s", query, got)
		}
	}
	in.visitor("GET /api/search?q=", "").want(http.StatusOK, `"results":[]`)
	in.visitor("GET /api/search", "").refused(http.StatusBadRequest, "?q=")
	in.visitor("GET /api/search?q=a&limit=101", "").refused(http.StatusBadRequest, "1 to 100")
	in.visitor("GET /api/search?q="+strings.Repeat("a", 1001), "").refused(http.StatusBadRequest, "too long")
}

func TestSearchFollowsUpdatesAndTakeDowns(t *testing.T) {
	in := newLibrary(t, "a.test")
	id := in.subscribe(api.Subscribe{URL: "https://a.test/c.cdf", Public: true}).ID
	in.files["https://a.test/tides.html"] = "<h1>On tides</h1><p>Neaps this week."
	in.owner("POST /api/channels/"+id+"/refresh?wait=60&force=true", "").want(http.StatusOK)
	in.visitor("GET /api/search?q=neaps", "").finds("a.test/tides.html")
	in.visitor("GET /api/search?q=tidestides", "").finds("")

	for _, name := range []string{"ferry", "buoys", "winds", "quays"} {
		delete(in.files, "https://a.test/"+name+".html")
	}
	in.owner("POST /api/channels/"+id+"/refresh?wait=60&force=true", "")
	if in.status(id).Held == nil {
		t.Fatal("the update was not held")
	}
	in.visitor("GET /api/search?q=ferry", "").finds("")
	in.owner("GET /api/search?q=ferry", "").finds("a.test/ferry.html")
}

// rowEditor changes a partition's rows before its next message.
type rowEditor struct {
	platform.Application
	edit func(platform.Rows)
}

func (e *rowEditor) Receive(env *platform.Env, message string, body []byte) []byte {
	if e.edit != nil && env.Inside(platform.Channel) {
		e.edit(env.Partition)
		e.edit = nil
	}
	return e.Application.Receive(env, message, body)
}

func TestAMissingOrDamagedIndexIsBuiltAtTheFirstSearch(t *testing.T) {
	for name, edit := range map[string]func(platform.Rows){
		"missing": func(rows platform.Rows) {
			for _, key := range rows.Keys("search") {
				rows.Delete(key)
			}
		},
		"damaged": func(rows platform.Rows) { rows.Put(indexPrefix+"0", blob.Bytes("rubbish")) },
	} {
		t.Run(name, func(t *testing.T) {
			in := newLibrary(t, "a.test")
			id := in.subscribe(api.Subscribe{URL: "https://a.test/c.cdf"}).ID
			in.Advance(time.Minute)
			if in.Rows(channels.Partition(id))[indexPrefix+"0"] == nil {
				t.Fatal("the copy was not indexed by itself")
			}
			in.Application = &rowEditor{in.Application, edit}
			in.owner("GET /api/search?q=ferry&channel="+id, "").finds("a.test/ferry.html")
		})
	}
}

// awayBlobs fails to load any value while away is set.
type awayBlobs struct {
	platform.Application
	platform.Blobs
	away bool
}

func (b *awayBlobs) Alarm(env *platform.Env, interrupted int) {
	b.Blobs, env.Blobs = env.Blobs, b
	b.Application.Alarm(env, interrupted)
}

func (b *awayBlobs) Load(key string, keep time.Duration) (blob.Blob, error) {
	if b.away {
		return nil, nil
	}
	return b.Blobs.Load(key, keep)
}

func TestIndexingThatFailsIsRetriedAndFailsNoCopy(t *testing.T) {
	in := newLibrary(t, "a.test")
	blobs := &awayBlobs{Application: in.Application, away: true}
	in.Application = blobs
	id := in.subscribe(api.Subscribe{URL: "https://a.test/c.cdf"}).ID
	in.Advance(10 * time.Minute)
	if status := in.status(id); status.State != api.Ready || in.Alarms > 20 {
		t.Errorf("the channel is %s after %d alarms", status.State, in.Alarms)
	}
	in.owner("GET /api/search?q=ferry", "").finds("(indexing)")
	blobs.away = false
	in.Advance(15 * time.Minute)
	in.owner("GET /api/search?q=ferry", "").finds("a.test/ferry.html")
}

func TestBooksAndArchivesOverHTTP(t *testing.T) {
	in := newLibrary(t, "a.test")
	first := in.subscribe(api.Subscribe{URL: "https://a.test/c.cdf", Public: true})
	export := "GET /api/channels/" + first.ID + "/export/"
	chapters := func(answer testAnswer) (count int) {
		book, err := zip.NewReader(bytes.NewReader(answer.want(http.StatusOK).Body.Bytes()), int64(answer.Body.Len()))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range book.File {
			if strings.HasPrefix(file.Name, "page-") {
				count++
			}
		}
		return count
	}
	archive := in.visitor(export+"zim", "").want(http.StatusOK, "ZIM\x04", "ferry.html")
	if got := archive.Header().Get("Content-Length"); got != fmt.Sprint(archive.Body.Len()) {
		t.Errorf("%s bytes were announced, and %d sent", got, archive.Body.Len())
	}
	in.visitor(export+"epub?since="+first.Snapshot, "").refused(http.StatusNotFound, "new or changed")
	in.visitor(export+"epub?since=lately", "").refused(http.StatusBadRequest, "must be a date")

	in.Advance(time.Minute)
	in.files["https://a.test/tides.html"] = "<h1>On tides</h1><p>Neaps this week."
	in.owner("POST /api/channels/"+first.ID+"/refresh?wait=60&force=true", "").want(http.StatusOK)
	if whole, changed := chapters(in.visitor(export+"epub", "")), chapters(in.visitor(export+"epub?since="+first.Snapshot, "")); whole != 5 || changed != 1 {
		t.Errorf("%d chapters in all, and %d since", whole, changed)
	}

	for _, name := range []string{"ferry", "buoys", "winds", "quays"} {
		delete(in.files, "https://a.test/"+name+".html")
	}
	in.owner("POST /api/channels/"+first.ID+"/refresh?wait=60&force=true", "")
	if visitor, owner := chapters(in.visitor(export+"epub", "")), chapters(in.owner(export+"epub", "")); visitor != 1 || owner != 5 {
		t.Errorf("after a take-down a visitor has %d chapters, and the owner %d", visitor, owner)
	}
	if strings.Contains(in.visitor(export+"zim", "").want(http.StatusOK).Body.String(), "ferry.html") {
		t.Error("a visitor's archive has a page that was taken down")
	}
}

func TestTheWorkerRefusesABookThatItCouldNotFinish(t *testing.T) {
	in, items, filler := newInstance(t, nil), "", "<!--"+strings.Repeat(" ", 2_000_000)+"-->"
	for i := range 31 {
		in.files[fmt.Sprintf("https://a.test/%d.html", i)], items = fmt.Sprint("Page ", i, filler), items+fmt.Sprintf(`<ITEM HREF="%d.html"/>`, i)
	}
	in.files[testChannel] = "<CHANNEL>" + items + "</CHANNEL>"
	id := in.subscribe(api.Subscribe{URL: testChannel}).ID
	for _, format := range []string{"epub", "zim"} {
		in.owner("GET /api/channels/"+id+"/export/"+format, "").refused(http.StatusUnprocessableEntity, "channelbar export --to "+format)
	}
}
