// Package crawler is how a page crawls with no instance. It starts crawler.wasm in a Web Worker on
// first use, which answers the routes of an instance's API from storage on this device.
//
// Every call blocks, and so must be made from a goroutine, not from an event handler itself.
package crawler

import (
	"errors"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// worker is undefined until it is first needed, and again after it has failed.
var (
	worker  js.Value
	waiting = map[int]chan js.Value{}
	lastID  int
)

// Fetch makes a request. The path is relative to the site, or is that of a copied file.
func Fetch(method, path string, body []byte) (status int, headers map[string]string, answer []byte, err error) {
	return FetchWith(js.Undefined(), method, path, body)
}

// FetchWith is Fetch for a subscription with a source, whose site is a folder that has not been
// published: {url: where it will be, files: a Map from paths to Files}.
func FetchWith(folder js.Value, method, path string, body []byte) (status int, headers map[string]string, answer []byte, err error) {
	start()
	lastID++
	replies := make(chan js.Value, 1)
	waiting[lastID] = replies
	worker.Call("postMessage", map[string]any{"id": lastID, "method": method, "path": path, "body": ui.JSBytes(body), "folder": folder})
	reply := <-replies
	if !reply.Truthy() {
		return 0, nil, nil, errors.New("the crawler could not be loaded, or has stopped")
	}
	headers = map[string]string{}
	for list, i := reply.Get("headers"), 0; i < list.Length(); i++ {
		headers[list.Index(i).Index(0).String()] = list.Index(i).Index(1).String()
	}
	return reply.Get("status").Int(), headers, ui.GoBytes(reply.Get("body")), nil
}

func start() {
	if worker.Truthy() {
		return
	}
	started := js.Global().Get("Worker").New("crawler.js")
	worker = started
	ui.On(started, "message", func(event ui.Event) {
		reply := event.Get("data")
		if id := reply.Get("id").Int(); waiting[id] != nil {
			waiting[id] <- reply
			delete(waiting, id)
		}
	})
	// The next call starts another, which goes on from what is stored.
	ui.On(started, "error", func(ui.Event) {
		if !worker.Equal(started) {
			return
		}
		worker.Call("terminate")
		worker = js.Undefined()
		for _, replies := range waiting {
			close(replies)
		}
		clear(waiting)
	})
}
