//go:build js && wasm

// Package cloudflare is the host on workerd: syumai/workers for requests and answers, and worker/entry/task.ts for
// the rest. The library's own adapters for fetch and KV are not used, because they pass every body through wasm
// and, in an instance that is kept, leak with every call.
package cloudflare

import (
	"fmt"
	"net/http"
	"strconv"
	"syscall/js"

	"github.com/syumai/workers"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/host"
)

var (
	binding = js.Global().Get("context").Get("binding")
	tasks   = map[int]*task{}
)

// Serve never returns. It calls configure for the handler before the first request, and whenever the worker's
// variables change.
func Serve(configure func(variables map[string]string) host.Handler) {
	paceCollector(struct{}{})
	var handler host.Handler
	binding.Set("configure", js.FuncOf(func(_ js.Value, args []js.Value) any {
		handler = configure(readVariables(args[0]))
		return nil
	}))
	workers.ServeNonBlock(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(handler, w, r) }))
	workers.Ready()
	select {}
}

// wake and abandon only make a waiting goroutine runnable. The entry then resumes the scheduler, which runs it.

//go:wasmexport wake
func wake(id int32, result float64) { //nolint:unused // the entry calls it
	tasks[int(id)].resumed <- result
}

//go:wasmexport abandon
func abandon(id int32) { //nolint:unused // the entry calls it
	if t := tasks[int(id)]; t != nil {
		close(t.resumed)
	}
}

// readVariables takes [name, value] pairs.
func readVariables(pairs js.Value) map[string]string {
	variables := map[string]string{}
	for i := range pairs.Length() {
		variables[pairs.Index(i).Index(0).String()] = pairs.Index(i).Index(1).String()
	}
	return variables
}

// growStack makes a request's stack as large as it will usually get while there are few frames to move.
//
//go:noinline
func growStack(at int) byte {
	var room [12 << 10]byte
	return room[at]
}

func serve(handler host.Handler, w http.ResponseWriter, r *http.Request) {
	growStack(0)
	id := binding.Get("task").Int()
	t := &task{id: int32(id), resumed: make(chan float64, 1)}
	tasks[id] = t
	answer := &responseWriter{ResponseWriter: w, task: t, header: make(http.Header, 16), headOnly: r.Method == http.MethodHead}
	failed := true
	defer func() {
		if cause := recover(); cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // a panic's value is not wrapped
			js.Global().Get("console").Call("error", fmt.Sprint(cause))
		}
		if failed && !answer.streaming {
			w.WriteHeader(http.StatusInternalServerError)
		}
		answer.sendHead()
		delete(tasks, id)
		if failed {
			t.call("breakOff")
		} else {
			t.call("finish")
		}
	}()

	// The library would split each header at its commas, and make four js.Values for it.
	for name, value := range snapshot.Header(t.bytesAt(t.call("requestHeaders"))).All() {
		r.Header.Set(name, value)
	}
	r.Host, r.RemoteAddr, r.Body = r.URL.Host, r.Header.Get("Cf-Connecting-Ip"), http.NoBody
	r.ContentLength, _ = strconv.ParseInt(r.Header.Get("Content-Length"), 10, 64)
	// The entry escaped the path once more, so Path holds it as it was sent.
	r.RequestURI = r.URL.Path
	if r.URL.RawQuery != "" || r.URL.ForceQuery {
		r.RequestURI += "?" + r.URL.RawQuery
	}
	handler(answer, r, t)
	failed = answer.end() != nil
}
