package server

import (
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// problem is the error that is answered with that status. Its text is made a sentence if it is not one.
func problem(status int, text string) *api.Problem {
	return &api.Problem{Status: status, Detail: api.Sentence(text)}
}

// fail answers an error. Half an answer is broken off instead, so that nobody takes it for a whole one.
func (c *call) fail(err error) {
	if err == nil {
		return
	}
	if c.w.begun {
		panic(http.ErrAbortHandler)
	}
	c.routed = true
	refusal := *asProblem(err)
	refusal.Title = http.StatusText(refusal.Status)
	header := c.w.Header()
	for _, name := range []string{"ETag", "Last-Modified", "Content-Length", "Content-Range", "Content-Encoding", "Content-Disposition", "Refresh"} {
		header.Del(name)
	}
	if refusal.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(refusal.RetryAfter))
	}
	if refusal.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", `Bearer realm="Channelbar"`)
	}
	header.Add("Vary", "Accept")
	if strings.Contains(c.r.Header.Get("Accept"), "text/html") {
		c.sendProblemPage(refusal)
		return
	}
	_ = c.writeJSON(refusal.Status, "application/problem+json", refusal) // the client has left
}

const problemPage = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>%[1]s – Channelbar</title>
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 36rem; margin: 4rem auto; padding: 0 1rem">
<main><h1 style="font-size: 1.4rem">%[1]s</h1><p>%[2]s</p>
<p><a href="/guide.html" target="_top">This instance's channels</a> · <a href="/signin.html" target="_top">Sign in as its owner</a></p></main>
`

func (c *call) sendProblemPage(refusal api.Problem) {
	c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	c.w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	c.w.WriteHeader(refusal.Status)
	fmt.Fprintf(c.w, problemPage, html.EscapeString(refusal.Title), html.EscapeString(refusal.Detail))
}

func asProblem(err error) *api.Problem {
	if known, ok := errors.AsType[*api.Problem](err); ok {
		return known
	}
	if errors.Is(err, snapshot.ErrMissing) {
		return &api.Problem{Status: http.StatusServiceUnavailable, RetryAfter: 30,
			Detail: "The copy has been published, but has not reached this data centre yet."}
	}
	slog.Error("a request failed", "error", err)
	return problem(http.StatusInternalServerError, "The instance failed: "+err.Error())
}

// recoverInto is deferred, and hands a panic on as an error.
func recoverInto(fail func(error)) {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		fail(fmt.Errorf("%v", cause))
	}
}
