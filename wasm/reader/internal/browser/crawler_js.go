package browser

import (
	"encoding/json"
	"fmt"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/crawler"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
)

// callCrawler is an instance.Client.
func callCrawler(method, path string, body, result any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	status, headers, answer, err := crawler.Fetch(method, path, encoded)
	if err != nil && !Online() {
		return instance.ErrUnreachable
	} else if err != nil {
		return err
	}
	if status/100 != 2 {
		return refusal(status, answer)
	}
	return decode(path, answer, headers[api.SnapshotHeader], result)
}

// fetchFromCrawler answers as the browser's fetch would.
func fetchFromCrawler(method, path string, body []byte) (js.Value, error) {
	status, headers, answer, err := crawler.Fetch(method, path, body)
	if err != nil {
		return js.Null(), err
	}
	options := map[string]any{}
	for name, value := range headers {
		options[name] = headerValue(value)
	}
	return js.Global().Get("Response").New(ui.JSBytes(answer), map[string]any{"status": status, "headers": options}), nil
}

// ServeEarlierVersions answers the service worker, which asks for the files of a copy as it was, since only the crawler has them.
func ServeEarlierVersions() {
	if CanKeepOffline() != nil {
		return
	}
	workers := navigator.Get("serviceWorker")
	ui.On(workers, "message", func(event ui.Event) {
		go func() {
			status, headers, body, err := crawler.Fetch("GET", event.Get("data").String(), nil)
			encoded, _ := json.Marshal(headers)
			answer := any(map[string]any{"status": status, "headers": js.Global().Get("JSON").Call("parse", string(encoded)), "body": ui.JSBytes(body)})
			if err != nil {
				answer = nil
			}
			event.Get("ports").Index(0).Call("postMessage", answer)
		}()
	})
	workers.Call("startMessages")
}

// DownloadZip saves a copy that the browser has made as a zip that opens from disk.
func DownloadZip(id, name string) error {
	status, _, archive, err := crawler.Fetch("GET", instance.ChannelPath(id)+"/export/zip", nil)
	if err == nil && status != 200 {
		err = refusal(status, archive)
	}
	if err != nil {
		return fmt.Errorf("the copy could not be saved: %w", err)
	}
	ui.Download(name+".zip", "application/zip", archive)
	return nil
}
