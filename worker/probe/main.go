//go:build js && wasm

// The probe runs on the worker's entry in place of the worker, to test the platform itself inside workerd.
package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/platform/contract"
	"github.com/channelbar/channelbar/worker/internal/cloudflare"
)

func main() {
	cloudflare.Serve(func(map[string]string) platform.Application { return probe{} })
}

type probe struct{ contract.Application }

func (p probe) Serve(w platform.Exchange, r *http.Request, env *platform.Env) {
	wait := func(duration time.Duration) { env.Fetcher.Open(crawl.Config{}).Wait(duration) }
	switch r.URL.Path {
	case contract.Path:
		p.Application.Serve(w, r, env)
	case "/api/echo":
		// It waits three times, so that other requests come between.
		store, text := contract.Store{Env: env, Prefix: "echo/"}, r.Header.Get("Text")
		_ = store.Put(text, []byte(text))
		wait(time.Millisecond)
		value, _ := store.Get(text)
		fmt.Fprintf(w, "%s %s", r.RequestURI, value)
	case "/api/load":
		// The write fails unless the request is back in its own context after waiting for another's load.
		key := r.URL.Query().Get("key")
		value, _ := env.Blobs.Load("load/"+key, time.Minute)
		if err := (contract.Store{Env: env, Prefix: "load/"}).Put(r.URL.Query().Get("then"), []byte("stored")); err != nil {
			panic(err)
		}
		fmt.Fprintf(w, "%s", blob.Take(value))
	case "/api/stream":
		pieces, _ := strconv.Atoi(r.URL.Query().Get("pieces"))
		w.Header()["Content-Length"] = r.URL.Query()["length"]
		for range pieces {
			if _, err := w.Write(bytes.Repeat([]byte("x"), 100_000)); err != nil {
				return
			}
		}
		if r.URL.Query().Has("panic") {
			panic(http.ErrAbortHandler)
		}
	case "/api/header":
		w.Header().Set("Text", "a\nb")
	case "/api/wait":
		wait(time.Minute)
	case "/api/exit":
		os.Exit(2)
	case "/api/memory":
		fmt.Fprint(w, env.MemoryUsage().Peak)
	default:
		fmt.Fprint(w, strings.TrimPrefix(r.RequestURI, "/api"))
	}
}
