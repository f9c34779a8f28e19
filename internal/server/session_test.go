package server

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/platform/platformtest"
)

const ownOrigin = "https://channelbar.test"

func (in *testInstance) signIn() (cookie string) {
	in.t.Helper()
	set := in.visitor("POST /api/session", `{"token": "`+testToken+`"}`).want(http.StatusNoContent).Header().Get("Set-Cookie")
	cookie, _, _ = strings.Cut(set, ";")
	return cookie
}

func TestASessionLastsWhileItIsUsed(t *testing.T) {
	in := newInstance(t, nil)
	used, unused := in.signIn(), in.signIn()
	for range 3 {
		in.Now = in.Now.Add(20 * 24 * time.Hour)
		renewed := in.visitor("GET /instance.json", "", "Cookie", used).want(http.StatusOK, `"owner":true`).Header()
		if !strings.Contains(renewed.Get("Set-Cookie"), "Max-Age=2592000") || !strings.Contains(renewed.Get("Cache-Control"), "no-store") {
			t.Fatal(renewed)
		}
	}
	in.visitor("GET /instance.json", "", "Cookie", unused).want(http.StatusOK, `"owner":false`)
}

func TestSigningOutEndsThatSessionAtOnce(t *testing.T) {
	in := newInstance(t, nil)
	page := "GET /copy/" + in.subscribe(api.Subscribe{URL: testChannel}).ID + "/https/a.test/one.html"
	ended, other := in.signIn(), in.signIn()
	in.visitor(page, "", "Cookie", ended).want(http.StatusOK)
	in.visitor("DELETE /api/session", "", "Cookie", ended, "Origin", ownOrigin).want(http.StatusNoContent)
	in.visitor(page, "", "Cookie", ended).want(http.StatusNotFound)
	in.visitor(page, "", "Cookie", other).want(http.StatusOK)
}

func TestGuessingIsSlowAndLocksOutNoSession(t *testing.T) {
	in := newInstance(t, nil)
	cookie := in.signIn()
	for range mostGuesses / 2 {
		in.visitor("POST /api/session", `{"token": "guess"}`).want(http.StatusUnauthorized)
		in.visitor("GET /api/channels", "", "Authorization", "Bearer guess").want(http.StatusUnauthorized)
	}
	in.owner("GET /api/channels", "").refused(http.StatusTooManyRequests, "wrong tokens")
	in.visitor("POST /api/session", `{"token": "`+testToken+`"}`).refused(http.StatusTooManyRequests, "wrong tokens")
	in.visitor("GET /instance.json", "", "Cookie", cookie).want(http.StatusOK, `"owner":true`)

	elsewhere := platformtest.Request(http.MethodPost, "/api/session", `{"token": "`+testToken+`"}`)
	elsewhere.RemoteAddr = "198.51.100.7"
	if answer := in.Do(elsewhere); answer.Code != http.StatusNoContent {
		t.Errorf("from another address: %d", answer.Code)
	}
	in.Now = in.Now.Add(guessPause + time.Second)
	in.owner("GET /api/channels", "").want(http.StatusOK)
}

func TestAWeakTokenMakesNobodyTheOwner(t *testing.T) {
	in := newInstance(t, map[string]string{"OWNER_TOKEN": "hunter2hunt!"})
	in.visitor("POST /api/session", `{"token": "hunter2hunt!"}`).refused(http.StatusUnauthorized, "too easy to guess")
	in.visitor("GET /api/channels", "").want(http.StatusOK)
}

func TestSigningInNeedsTLSOffLoopback(t *testing.T) {
	in := newInstance(t, nil)
	for host, want := range map[string]int{"192.0.2.7:8787": http.StatusForbidden, "localhost:8787": http.StatusNoContent} {
		plain := platformtest.Request(http.MethodPost, "/api/session", `{"token": "`+testToken+`"}`)
		plain.URL.Scheme, plain.URL.Host, plain.Host = "http", host, host
		if answer := in.Do(plain); answer.Code != want || strings.Contains(answer.Body.String(), "needs TLS") != (want == http.StatusForbidden) {
			t.Errorf("%s: %d %s", host, answer.Code, answer.Body)
		}
	}
}
