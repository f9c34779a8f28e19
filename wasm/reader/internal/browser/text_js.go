package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// TextRequest asks the Web Worker for one of three things.
type TextRequest struct {
	// Index names a channel whose copy is to be indexed.
	Index   string          `json:"index,omitempty"`
	Search  *SearchRequest  `json:"search,omitempty"`
	Article *ArticleRequest `json:"article,omitempty"`
}

// SearchRequest is for the copies on the device.
type SearchRequest struct {
	IDs   []string
	Query string
	Limit int
}

// ArticleRequest goes with the page's bytes.
type ArticleRequest struct {
	URL, ContentType, Theme string
	Size                    int
}

// TextReply is the Web Worker's answer. An article comes beside it, as bytes.
type TextReply struct {
	api.SearchResults
	Error string `json:"error,omitempty"`
}

var textWorker struct {
	sync.Mutex
	js.Value
	// failed is closed if it cannot run. The next request starts another.
	failed chan struct{}
}

func startTextWorker() (js.Value, chan struct{}) {
	textWorker.Lock()
	defer textWorker.Unlock()
	if !textWorker.Truthy() {
		worker, failed := js.Global().Get("Worker").New("reader-text.js"), make(chan struct{})
		textWorker.Value, textWorker.failed = worker, failed
		stop := sync.OnceFunc(func() {
			worker.Call("terminate")
			textWorker.Value = js.Undefined()
			close(failed)
		})
		// Its script says so if the program stops, or cannot be loaded.
		ui.On(worker, "message", func(ui.Event) { stop() })
		ui.On(worker, "error", func(ui.Event) { stop() })
	}
	return textWorker.Value, textWorker.failed
}

// post sends a message to a worker, and waits for its one answer.
func post(worker js.Value, message map[string]any, failed <-chan struct{}) (answer js.Value, ok bool) {
	channel, answered := js.Global().Get("MessageChannel").New(), make(chan js.Value, 1)
	receive := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answered <- args[0].Get("data")
		return nil
	})
	defer receive.Release()
	defer channel.Get("port1").Call("close")
	channel.Get("port1").Set("onmessage", receive)
	worker.Call("postMessage", message, []any{channel.Get("port2")})
	select {
	case answer = <-answered:
		return answer, true
	case <-failed:
		return answer, false
	}
}

// AskText has the Web Worker, which is loaded when it is first needed, answer a request.
func AskText(request TextRequest, body []byte) (reply TextReply, made js.Value, err error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return reply, made, err
	}
	worker, failed := startTextWorker()
	answer, ok := post(worker, map[string]any{"request": string(encoded), "body": ui.JSBytes(body)}, failed)
	if !ok {
		return reply, made, errors.New("the part of the reader that searches pages and makes articles could not be run")
	}
	if err = json.Unmarshal([]byte(answer.Get("reply").String()), &reply); err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, answer.Get("body"), err
}

func askServiceWorker(message map[string]any) error {
	worker, err := ui.Await(js.Global().Call("installReader"))
	if err != nil {
		return fmt.Errorf("the reader could not be stored on this device: %w", err)
	}
	replaced := make(chan struct{})
	defer time.AfterFunc(requestTimeout, func() { close(replaced) }).Stop()
	if _, ok := post(worker, message, replaced); !ok {
		return errors.New("the reader's service worker does not answer")
	}
	return nil
}

// KeepForOffline stores those of the reader's own files that are otherwise kept only once they have been used.
func KeepForOffline(files ...any) error { return askServiceWorker(map[string]any{"keep": files}) }

// ServeArticle has the service worker answer a path with a document, so that it comes with a copy's policy.
func ServeArticle(path string, headers [][2]string, document js.Value) error {
	byName := map[string]any{}
	for _, header := range headers {
		byName[header[0]] = header[1]
	}
	return askServiceWorker(map[string]any{"path": path, "headers": byName, "body": document})
}
