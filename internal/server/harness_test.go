package server

import (
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/platform/platformtest"
)

const (
	testToken   = "open sesame, 8kQ2-zvX7"
	testChannel = "https://a.test/news.cdf"
)

// testInstance is the server on a platform in memory, beside a web of mock sites.
type testInstance struct {
	*platformtest.Platform
	t *testing.T
	// files are the mock web's, by URL. A handler outranks a file.
	files    map[string]string
	handlers map[string]http.HandlerFunc
	// asked lists the URLs that the worker has requested.
	asked []string
}

func newInstance(t *testing.T, variables map[string]string) *testInstance {
	in := &testInstance{t: t, handlers: map[string]http.HandlerFunc{}, files: map[string]string{
		testChannel: `<CHANNEL HREF="index.html"><TITLE>News</TITLE><ABSTRACT>All of it</ABSTRACT>
			<LOGO HREF="logo.gif" STYLE="IMAGE"/><ITEM HREF="one.html"><TITLE>One</TITLE></ITEM></CHANNEL>`,
		"https://a.test/index.html": `<title>Home</title>`,
		"https://a.test/one.html":   `<title>One</title><a href="two.html">two</a>`,
		"https://a.test/two.html":   `<title>Two</title>`,
		"https://a.test/logo.gif":   "GIF89a",
	}}
	in.Platform = platformtest.New(nil, http.HandlerFunc(in.serveWeb))
	in.configure(variables)
	return in
}

func (in *testInstance) configure(variables map[string]string) {
	all := map[string]string{"OWNER_TOKEN": testToken}
	maps.Copy(all, variables)
	in.Application = FromVariables(all)
}

func (in *testInstance) serveWeb(w http.ResponseWriter, r *http.Request) {
	url := r.URL.String()
	in.asked = append(in.asked, url)
	if handler := in.handlers[url]; handler != nil {
		handler(w, r)
	} else if body, found := in.files[url]; found {
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(r.URL.Path)))
		fmt.Fprint(w, body)
	} else {
		http.NotFound(w, r)
	}
}

type testAnswer struct {
	*httptest.ResponseRecorder
	t       *testing.T
	request string
}

// visitor sends a request such as "GET /api/channels". Headers come as names and values in turn.
func (in *testInstance) visitor(request, body string, headers ...string) testAnswer {
	method, target, _ := strings.Cut(request, " ")
	r := platformtest.Request(method, target, body)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return testAnswer{in.Do(r), in.t, request}
}

func (in *testInstance) owner(request, body string, headers ...string) testAnswer {
	return in.visitor(request, body, append(headers, "Authorization", "Bearer "+testToken)...)
}

// subscribe has the owner subscribe, and gives the first manifest.
func (in *testInstance) subscribe(request api.Subscribe) (manifest snapshot.Manifest) {
	in.t.Helper()
	in.owner("POST /api/channels?wait=60", toJSON(request)).want(http.StatusOK).into(&manifest)
	return manifest
}

func (in *testInstance) status(id string) (status api.Status) {
	in.t.Helper()
	in.owner("GET /api/channels/"+id, "").want(http.StatusOK).into(&status)
	return status
}

func (in *testInstance) list() (list api.List) {
	in.t.Helper()
	in.owner("GET /api/channels", "").want(http.StatusOK).into(&list)
	return list
}

// want checks the status, and that the body holds each of the texts.
func (a testAnswer) want(status int, texts ...string) testAnswer {
	a.t.Helper()
	if a.Code != status {
		a.t.Fatalf("%s answered %d, want %d: %s", a.request, a.Code, status, a.Body)
	}
	for _, text := range texts {
		if !strings.Contains(a.Body.String(), text) {
			a.t.Errorf("%s answered without %q: %s", a.request, text, a.Body)
		}
	}
	return a
}

// refused checks for a problem whose sentence holds the text.
func (a testAnswer) refused(status int, text string) {
	a.t.Helper()
	var refusal api.Problem
	a.want(status).into(&refusal)
	if kind := a.Header().Get("Content-Type"); kind != "application/problem+json" || !strings.Contains(refusal.Detail, text) {
		a.t.Errorf("%s answered %q as %s, want a problem that says %q", a.request, refusal.Detail, kind, text)
	}
}

func (a testAnswer) into(value any) {
	a.t.Helper()
	if err := json.Unmarshal(a.Body.Bytes(), value); err != nil {
		a.t.Fatalf("%s: %v: %s", a.request, err, a.Body)
	}
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
