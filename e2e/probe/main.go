//go:build js && wasm

// The probe runs on the worker's entry in place of the worker, to test the host itself inside workerd.
package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/worker/internal/cloudflare"
)

func main() {
	cloudflare.Serve(func(map[string]string) host.Handler { return serve })
}

func serve(w host.ResponseWriter, r *http.Request, h host.Host) {
	switch r.URL.Path {
	case "/api/contract":
		if h.Place() == host.Front {
			h.Forward(channel.Object("probe"))
			return
		}
		for i, clause := range storetest.Contract {
			prefix := strconv.Itoa(i) + "/"
			fmt.Fprintf(w, "KV: %s: %v\n", clause.Name, clause.Check(kv{h, prefix}, func() {}))
			fmt.Fprintf(w, "SQLite: %s: %v\n", clause.Name, clause.Check(&channel.Journal{Storage: h.Storage()}, func() {}))
			_ = h.Storage().Wipe()
		}
	case "/api/echo":
		// It waits three times, so that other requests come between.
		store, text := kv{h, "echo/"}, r.Header.Get("Text")
		_ = store.Put(text, []byte(text))
		h.Wait(time.Millisecond)
		value, _ := store.Get(text)
		fmt.Fprintf(w, "%s %s", r.RequestURI, value)
	case "/api/load":
		// The write fails unless the request is back in its own context after waiting for another's load.
		key := r.URL.Query().Get("key")
		value, _ := h.Load("load/"+key, time.Minute)
		if err := (kv{h, "load/"}).Put(r.URL.Query().Get("then"), []byte("stored")); err != nil {
			panic(err)
		}
		fmt.Fprintf(w, "%s", host.Take(value))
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
		h.Wait(time.Minute)
	case "/api/exit":
		os.Exit(2)
	case "/api/memory":
		fmt.Fprint(w, h.Memory().Usage().Peak)
	default:
		fmt.Fprint(w, strings.TrimPrefix(r.RequestURI, "/api"))
	}
}

// kv makes the calls that a slice makes, one at a time.
type kv struct {
	host.Host
	prefix string
}

func (k kv) Get(key string) ([]byte, error) {
	k.Jobs().Get(1, k.prefix+key)
	outcome := k.outcome()
	if outcome.Err == nil && outcome.Body == nil {
		return nil, snapshot.ErrMissing
	}
	return host.Take(outcome.Body), outcome.Err
}

func (k kv) Put(key string, value []byte) error {
	k.Jobs().Put(1, k.prefix+key, host.Bytes(value))
	return k.outcome().Err
}

func (k kv) Delete(key string) error {
	k.Jobs().Delete(1, k.prefix+key)
	return k.outcome().Err
}

func (k kv) outcome() host.Outcome {
	for {
		if outcome, ended := k.Jobs().Ended(); ended {
			return outcome
		}
		k.Wait(host.Forever)
	}
}
