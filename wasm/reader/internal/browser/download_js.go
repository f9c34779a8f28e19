package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/crawler"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
)

const (
	// downloadTimeout lets the largest file that an instance stores arrive over a slow line.
	downloadTimeout = 10 * time.Minute
	// A sync waits this often, and this long, for an instance that says to come back later.
	maxWaits       = 3
	maxWaitSeconds = 60
)

func (c cache) Download(files []offline.File, snapshot string) (err error) {
	if len(files) > 1 {
		if files, err = c.downloadBundle(files, snapshot); err != nil {
			return err
		}
	}
	for _, file := range files {
		// The body is left to the browser: it never enters Go's memory.
		response, err := c.fetchFrom(snapshot, "GET", file.Path, nil)
		if err == nil {
			err = stored(c.put(file.Key, compressed(response, file.Size)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// downloadBundle gives the files that the instance left out.
func (c cache) downloadBundle(files []offline.File, snapshot string) (left []offline.File, err error) {
	request := api.BundleRequest{Snapshot: snapshot}
	for _, file := range files {
		request.Paths = append(request.Paths, file.Path)
	}
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // A query's every & would take six bytes.
	if err := encoder.Encode(request); err != nil {
		return nil, err
	}
	response, err := c.fetchFrom(snapshot, "POST", instance.ChannelPath(c.id)+"/bundle", body.Bytes())
	if err != nil {
		return nil, err
	}
	buffer, err := ui.Await(response.Call("arrayBuffer"))
	if err != nil {
		return nil, instance.ErrUnreachable
	}
	bundled, err := api.ReadBundle(ui.GoBytes(buffer), len(files))
	if err != nil {
		return nil, err
	}

	// A file's own headers are set over the bundle's, which keep it from running anything.
	shared := js.Global().Get("Headers").New(response.Get("headers"))
	for _, name := range []string{"Content-Length", "Content-Encoding", "Transfer-Encoding"} {
		shared.Call("delete", name)
	}
	arrived, puts := make([]bool, len(files)), make([]any, len(bundled))
	for i, file := range bundled {
		// Chromium settles an answer's type when it is made, so the headers must be whole by then.
		headers := js.Global().Get("Headers").New(shared)
		for name, value := range file.Headers {
			headers.Call("set", name, headerValue(value))
		}
		answer := js.Global().Get("Response").New(ui.JSBytes(file.Body), map[string]any{"headers": headers})
		arrived[file.Index], puts[i] = true, c.put(files[file.Index].Key, compressed(answer, len(file.Body)))
	}
	for i, file := range files {
		if !arrived[i] {
			left = append(left, file)
		}
	}
	return left, stored(puts...)
}

// headerValue gives each byte a character of its own, as the Headers class wants, and drops what no header may hold.
func headerValue(value string) string {
	var characters []rune
	for _, c := range []byte(value) {
		if c != 0 && c != '\r' && c != '\n' {
			characters = append(characters, rune(c))
		}
	}
	return string(characters)
}

func (c cache) fetch(method, path string, body []byte) (js.Value, error) {
	if strings.HasPrefix(c.id, crawler.IDPrefix) {
		return fetchFromCrawler(method, path, body)
	}
	// A redirect is not followed, because an answer that came through one cannot serve a navigation.
	options := map[string]any{"method": method, "cache": "no-store", "redirect": "manual", "signal": timeout(downloadTimeout)}
	if body != nil {
		options["body"] = ui.JSBytes(body)
	}
	response, err := ui.Await(js.Global().Call("fetch", path, options))
	if err != nil {
		return response, instance.ErrUnreachable
	}
	return response, nil
}

// fetchFrom gives only an answer that comes from that snapshot.
func (c cache) fetchFrom(snapshot, method, path string, body []byte) (js.Value, error) {
	for waits := 0; ; waits++ {
		response, err := c.fetch(method, path, body)
		if err != nil {
			return response, err
		}
		status, from := response.Get("status").Int(), header(response, api.SnapshotHeader)
		seconds, _ := strconv.Atoi(header(response, "Retry-After"))
		switch {
		case from == snapshot && (status/100 == 2 || status == 404):
			// If the snapshot itself cannot serve a path, asking again would not help: the device mirrors that.
			return response, nil
		case status == 0 || from != "" && from != snapshot:
			return response, offline.ErrSuperseded
		case seconds <= 0 || seconds > maxWaitSeconds || waits == maxWaits:
			return response, fmt.Errorf("the instance answered %s with status %d", path, status)
		}
		time.Sleep(time.Duration(seconds) * time.Second)
	}
}
