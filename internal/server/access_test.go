package server

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/platform"
)

func fillPattern(pattern, id string) string {
	return strings.NewReplacer("{id}", id, "{copy}", id, "{snapshot}", "k-1", "{format}", "atom", "{$}", "").Replace(pattern)
}

// channelRequests gives a request for every route that names a channel, whichever file added it.
func channelRequests(id string) (requests []string) {
	for _, rt := range routes() {
		pattern := rt.pattern
		if request := fillPattern(pattern, id); strings.Contains(request, id) {
			requests = append(requests, request)
		}
	}
	return append(requests, "GET /copy/"+id+"/https/a.test/one.html")
}

func TestPrivateChannelLooksAbsentOnEveryRoute(t *testing.T) {
	in := newInstance(t, map[string]string{"PUBLIC_HOSTS": "a.test"})
	id := newInstance(t, nil).subscribe(api.Subscribe{URL: testChannel}).ID
	requests := append(channelRequests(id),
		"GET /api/channels", "GET /api/channels?url="+testChannel, "GET /api/manifest?url="+testChannel,
		"GET /instance.json?url="+testChannel, "GET /api/digest", "GET /api/digest?channel="+id)
	seen := func() map[string]string {
		answers := map[string]string{}
		for _, request := range requests {
			answer := in.visitor(request, "")
			answers[request] = toJSON([]any{answer.Code, answer.Header(), answer.Body.String()})
		}
		return answers
	}
	before := seen()
	in.subscribe(api.Subscribe{URL: testChannel})
	if diff := cmp.Diff(before, seen()); diff != "" {
		t.Errorf("a visitor can tell that the channel exists:\n%s", diff)
	}

	for _, request := range requests {
		if !strings.HasPrefix(request, "GET") {
			continue
		}
		header := in.owner(request, "").Header()
		if header.Get("Cache-Control") != "private, no-store" || header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s may be shared: %v", request, header)
		}
	}
	var public api.Status
	in.visitor("POST /api/channels", toJSON(api.Subscribe{URL: testChannel})).want(http.StatusCreated).into(&public)
	if public.ID == id || public.Snapshot != "" {
		t.Errorf("a visitor who subscribed to the same URL got %+v", public)
	}
}

func TestOnlyTheOwnerChangesAPublicChannel(t *testing.T) {
	in := newInstance(t, nil)
	path := "/api/channels/" + in.subscribe(api.Subscribe{URL: testChannel, Public: true}).ID
	for _, request := range []string{"PATCH " + path, "DELETE " + path, "POST " + path + "/refresh"} {
		in.visitor(request, "{}").refused(http.StatusUnauthorized, "Only the owner")
		in.visitor(request, "{}", "Authorization", "Bearer guess").refused(http.StatusUnauthorized, "token is wrong")
	}
	for _, target := range []string{path, path + "/manifest", path + "/channel", "/api/manifest?url=" + testChannel, "/api/channels"} {
		if answer := in.visitor("GET "+target, "").want(http.StatusOK, "News"); answer.Header().Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s does not allow other origins", target)
		}
	}
}

func TestGetChangesAndFetchesNothing(t *testing.T) {
	in := newInstance(t, nil)
	id := in.subscribe(api.Subscribe{URL: testChannel}).ID
	in.Advance(time.Second)
	getAll := func() {
		for _, request := range append(channelRequests(id), channelRequests("p"+strings.Repeat("a", 24))...) {
			if strings.HasPrefix(request, "GET") {
				in.owner(request, "")
			}
		}
		in.owner("GET /api/manifest?url=https://a.test/other.cdf", "").refused(http.StatusNotFound, "no such channel")
	}
	state := func() string { return toJSON([]any{in.asked, in.KV, in.list(), in.status(id)}) }
	before := state()
	getAll()
	// An object may keep what it has worked out from a snapshot, but only once.
	written := in.RowsWritten
	getAll()
	in.Advance(time.Minute)
	if state() != before || in.RowsWritten != written {
		t.Errorf("after GETs, %d more rows are written and the state is %s", in.RowsWritten-written, state())
	}
}

func TestNobodyIsTheOwnerWithoutAToken(t *testing.T) {
	in := newInstance(t, map[string]string{"OWNER_TOKEN": " "})
	in.visitor("POST /api/channels", toJSON(api.Subscribe{URL: testChannel}), "Authorization", "Bearer ").refused(http.StatusUnauthorized, "no OWNER_TOKEN")
	in.visitor("POST /api/session", `{"token": ""}`).refused(http.StatusUnauthorized, "no OWNER_TOKEN")
}

func TestSession(t *testing.T) {
	in := newInstance(t, nil)
	in.visitor("POST /api/session", `{"token": "guess"}`).refused(http.StatusUnauthorized, "token is wrong")
	set := in.visitor("POST /api/session", `{"token": "`+testToken+`\n"}`).want(http.StatusNoContent).Result().Cookies()[0] //nolint:bodyclose // a recorder's
	if !set.HttpOnly || !set.Secure || set.SameSite != http.SameSiteStrictMode || strings.Contains(set.Value, "sesame") {
		t.Errorf("the cookie is %v", set)
	}
	cookie, body := set.Name+"="+set.Value, toJSON(api.Subscribe{URL: testChannel})
	in.visitor("GET /instance.json", "", "Cookie", "a=1,2; "+cookie).want(http.StatusOK, `"owner":true`)
	for _, origin := range []string{"", "null", "https://channelbar.test:8443", "http://channelbar.test", "https://x.channelbar.test"} {
		in.visitor("POST /api/channels", body, "Cookie", cookie, "Origin", origin).refused(http.StatusForbidden, "Origin")
	}
	in.visitor("POST /api/channels", body, "Cookie", cookie, "Origin", "https://channelbar.test").want(http.StatusCreated)

	in.visitor("GET /instance.json", "", "Cookie", set.Name+"=9"+set.Value).want(http.StatusOK, `"owner":false`)
	in.configure(map[string]string{"OWNER_TOKEN": "another token, 5rT9-wpL3"})
	in.visitor("GET /instance.json", "", "Cookie", cookie).want(http.StatusOK, `"owner":false`)
	in.configure(nil)
	in.Now = in.Now.Add(sessionLength + time.Second)
	in.visitor("GET /instance.json", "", "Cookie", cookie).want(http.StatusOK, `"owner":false`)
}

func TestVisitorsStayOnPublicHosts(t *testing.T) {
	in := newInstance(t, nil)
	subscribe := func(request api.Subscribe) testAnswer {
		return in.visitor("POST /api/channels?wait=60", toJSON(request))
	}
	subscribe(api.Subscribe{URL: testChannel}).refused(http.StatusUnauthorized, "Only its owner")
	in.visitor("POST /api/preview", toJSON(api.Subscribe{URL: testChannel})).refused(http.StatusUnauthorized, "Only its owner")

	in.configure(map[string]string{"PUBLIC_HOSTS": "a.test", "MAX_VISITOR_CHANNELS": "2"})
	subscribe(api.Subscribe{URL: "https://b.test/news.cdf"}).refused(http.StatusForbidden, "only from a.test")
	subscribe(api.Subscribe{URL: "https://me:secret@a.test/news.cdf"}).refused(http.StatusForbidden, "name and password")
	subscribe(api.Subscribe{URL: testChannel, Source: "<CHANNEL/>"}).refused(http.StatusForbidden, "source")
	in.visitor("GET /instance.json?url=https://b.test/", "").want(http.StatusOK, `"maySubscribe":false`, "only from a.test")
	if len(in.asked) > 0 {
		t.Fatalf("refused requests fetched %v", in.asked)
	}

	in.handlers["https://a.test/one.html"] = http.RedirectHandler("https://b.test/page.html", http.StatusFound).ServeHTTP
	in.handlers["https://a.test/away.cdf"] = http.RedirectHandler("https://b.test/news.cdf", http.StatusFound).ServeHTTP
	subscribe(api.Subscribe{URL: testChannel}).want(http.StatusOK, "host-not-allowed")
	subscribe(api.Subscribe{URL: "https://a.test/away.cdf"}).want(http.StatusBadGateway)
	in.visitor("POST /api/preview", toJSON(api.Subscribe{URL: "https://a.test/away.cdf"})).want(http.StatusBadGateway)
	if asked := strings.Join(in.asked, " "); strings.Contains(asked, "b.test") {
		t.Errorf("the worker left the public hosts: %s", asked)
	}

	in.files["https://a.test/third.cdf"] = in.files[testChannel]
	subscribe(api.Subscribe{URL: "https://a.test/third.cdf"}).refused(http.StatusInsufficientStorage, "2 channels")
	// The one that never worked gives up its place.
	in.Advance(12 * time.Hour)
	subscribe(api.Subscribe{URL: "https://a.test/third.cdf"}).want(http.StatusOK)

	subscribe(api.Subscribe{URL: testChannel, Overrides: api.Overrides{Level: new(2)}}).want(http.StatusOK)
	for _, status := range in.list().Channels {
		if status.Overrides.Level != nil {
			t.Error("a visitor changed a channel by subscribing again")
		}
	}
}

func TestLocalChannelsNeedTheSetting(t *testing.T) {
	in := newInstance(t, nil)
	const local = "http://127.0.0.1:8000/news.cdf"
	in.files[local], in.files["http://127.0.0.1:8000/a.html"] = `<CHANNEL HREF="a.html"><TITLE>Local</TITLE></CHANNEL>`, "<p>A"
	for _, route := range []string{"POST /api/channels", "POST /api/preview"} {
		in.owner(route, toJSON(api.Subscribe{URL: local})).refused(http.StatusForbidden, "private or local")
	}
	in.configure(map[string]string{"ALLOW_LOCAL_CHANNELS": "1"})
	in.subscribe(api.Subscribe{URL: local})
}

func TestEveryVisitorRouteIsRateLimited(t *testing.T) {
	in := newInstance(t, nil)
	in.Allow = func(limiter platform.Limit, _ string) bool { return limiter == "" }
	for _, rt := range routes() {
		pattern := rt.pattern
		if rt.who != anyone {
			continue
		}
		answer := in.visitor(pattern, "")
		if answer.refused(http.StatusTooManyRequests, "Too many requests"); answer.Header().Get("Retry-After") == "" {
			t.Errorf("%s gives no Retry-After", pattern)
		}
	}
	in.visitor("GET /api/memory", "", "Authorization", "Bearer guess").want(http.StatusTooManyRequests)
	in.subscribe(api.Subscribe{URL: testChannel})
	if clientKey("2001:db8::1") != clientKey("2001:db8::2") || clientKey("192.0.2.1") == clientKey("192.0.2.2") {
		t.Error("clients are not counted by IPv4 address and IPv6 network")
	}
}

func TestEveryRouteReachesTheServerOnBothPlatforms(t *testing.T) {
	config, err := os.ReadFile("../../wrangler.toml")
	if err != nil {
		t.Fatal(err)
	}
	for _, rt := range routes() {
		_, path, _ := strings.Cut(rt.pattern, " ")
		folder, _, nested := strings.Cut(path[1:], "/")
		if nested {
			folder += "/*"
		}
		if !Serves(path) || !strings.Contains(string(config), `"/`+folder+`"`) {
			t.Errorf("%s would be taken for a static file", path)
		}
	}
}

func TestTheSubscribePageLinksToTheChannelWithoutScripts(t *testing.T) {
	in := newInstance(t, nil)
	page, err := os.ReadFile("../../static/subscribe.html")
	if err != nil {
		t.Fatal(err)
	}
	in.Pages = map[string]string{"/subscribe.html": string(page)}
	linked := in.visitor("GET /subscribe.html?url="+url.QueryEscape(`https://a.test/a.cdf?b&c="><b>`), "").
		want(http.StatusOK, `href="https://a.test/a.cdf?b&amp;c=%22%3E%3Cb%3E"`)
	if strings.Contains(linked.Body.String(), "no-link") {
		t.Error("the page still says that it has no link")
	}
	in.visitor("GET /subscribe.html?url=javascript:alert(1)", "").body(string(page))
}
