package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/converter"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

const requestTimeout = 2 * time.Minute

func timeout(after time.Duration) js.Value {
	return js.Global().Get("AbortSignal").Call("timeout", after.Milliseconds())
}

// callInstance is an instance.Client.
func callInstance(method, path string, body, result any) (err error) {
	request := ui.Request{Method: method, URL: path, Timeout: requestTimeout}
	if body != nil {
		request.Headers = map[string]string{"Content-Type": "application/json"}
		if request.Body, err = json.Marshal(body); err != nil {
			return err
		}
	}
	response, err := ui.Fetch(request)
	if err != nil {
		return instance.ErrUnreachable
	}
	if response.Status/100 != 2 {
		return refusal(response.Status, response.Body)
	}
	return decode(path, response.Body, response.Header(api.SnapshotHeader), result)
}

func refusal(status int, body []byte) error {
	problem := api.Problemf(status, "the server answered with status %d", status)
	_ = json.Unmarshal(body, problem) // Only Channelbar's own answers say more.
	return problem
}

func decode(path string, body []byte, snapshot string, result any) error {
	if result == nil {
		return nil
	}
	if model, ok := result.(*instance.Model); ok {
		model.Snapshot = snapshot
	}
	if err := json.Unmarshal(body, result); err != nil {
		return fmt.Errorf("the answer to %s is not the instance's: %w", path, err)
	}
	return nil
}

// fetchChannel reads a CDF itself, and loads the second module for anything else.
func fetchChannel(url string) (document *cdfcore.Document, address string, err error) {
	file, err := fetchFile(url)
	if err != nil {
		return nil, "", err
	}
	_, parameters, _ := mime.ParseMediaType(file.ContentType)
	document, err = cdfcore.Read(file.Body, cdfcore.Options{URL: file.URL, Charset: parameters["charset"]})
	if err != nil || document.Channel != nil || len(file.Body) == 0 {
		return document, url, err
	}
	imported, err := converter.Import(file, fetchFile)
	if err != nil {
		return nil, "", err
	}
	if imported.URL != file.URL {
		url = imported.URL
	}
	document, err = cdfcore.ReadText(imported.CDF, cdfcore.Options{URL: imported.URL})
	return document, url, err
}

func fetchFile(url string) (converter.File, error) {
	response, err := ui.Fetch(ui.Request{URL: url, MaxBytes: cdfcore.MaxSize})
	if err == nil {
		err = response.Err()
	} else if errors.Is(err, ui.ErrUnreachable) {
		err = update.ErrUnreadable
	}
	if err != nil {
		return converter.File{}, err
	}
	return converter.File{URL: response.URL, ContentType: response.Header("Content-Type"), Body: response.Body}, nil
}

// Opens reports whether a page can be had, as far as the browser lets that be seen: of another origin
// that does not allow CORS, it tells only whether the site answers.
func Opens(address string) bool {
	ask := func(options map[string]any) (js.Value, error) {
		options["signal"] = timeout(requestTimeout)
		return ui.Await(js.Global().Call("fetch", address, options))
	}
	if strings.HasPrefix(address, "/") {
		// The service worker answers only a GET.
		response, err := ask(map[string]any{})
		if err == nil && response.Get("body").Truthy() {
			response.Get("body").Call("cancel")
		}
		return err == nil && response.Get("ok").Bool()
	}
	response, err := ask(map[string]any{"method": "HEAD", "cache": "no-store", "referrerPolicy": "no-referrer"})
	if err != nil {
		_, err = ask(map[string]any{"method": "HEAD", "cache": "no-store", "referrerPolicy": "no-referrer", "mode": "no-cors"})
		return err == nil
	}
	// Some servers refuse a HEAD for a page that they would send.
	status := response.Get("status").Int()
	return status < 400 || status == 405 || status == 501
}

func send(upload update.Upload) (int, error) {
	headers := map[string]any{}
	for name, value := range upload.Headers {
		headers[name] = value
	}
	options := map[string]any{
		"method": upload.Method, "headers": headers, "body": ui.JSBytes(upload.Body),
		"credentials": "omit", "signal": timeout(requestTimeout),
	}
	if upload.WithCookie {
		options["credentials"] = "same-origin"
	}
	if upload.Blind {
		options["mode"] = "no-cors"
	}
	response, err := ui.Await(js.Global().Call("fetch", upload.URL, options))
	if err != nil {
		return 0, errors.Join(ui.ErrUnreachable, err)
	}
	return response.Get("status").Int(), nil
}
