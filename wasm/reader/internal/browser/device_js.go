package browser

import (
	"errors"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
)

// The service worker reads the caches by these names.
const (
	cachePrefix = "channelbar-copy "
	keyPrefix   = "/device/"
	// encodingHeader marks a stored answer whose body is gzipped.
	encodingHeader = "Channelbar-Encoding"
	// compressFrom is a disk's block, below which nothing is saved.
	compressFrom = 4096
)

var (
	caches = js.Global().Get("caches")
	// anyVariant finds a stored answer whatever its Vary header says.
	anyVariant = js.ValueOf(map[string]any{"ignoreVary": true})
	// asValue lets a promise's rejection be looked at, where ui.Await keeps only its message.
	asValue = js.FuncOf(func(_ js.Value, args []js.Value) any { return args[0] })
)

// CanKeepOffline is nil if this browser can hold copies, and otherwise says why not.
func CanKeepOffline() error {
	if !caches.Truthy() || !navigator.Get("serviceWorker").Truthy() {
		return errors.New("this browser keeps pages offline only for sites that use HTTPS, and not in some private windows")
	}
	return nil
}

// device is an offline.Device on the Cache API.
type device struct{}

func (device) Open(id string) (offline.Cache, error) {
	if err := CanKeepOffline(); err != nil {
		return nil, err
	}
	// A copy is no use until the service worker, and with it the reader itself, is on the device.
	if _, err := ui.Await(js.Global().Call("installReader")); err != nil {
		return nil, fmt.Errorf("the reader could not be stored on this device: %w", err)
	}
	opened, err := ui.Await(caches.Call("open", cacheName(id)))
	return cache{opened, id}, err
}

// OpenCopy is a channel's cache, or nil if it has none.
func OpenCopy(id string) (offline.Cache, error) {
	if has, err := ui.Await(caches.Call("has", cacheName(id))); !has.Truthy() {
		return nil, err
	}
	opened, err := ui.Await(caches.Call("open", cacheName(id)))
	return cache{opened, id}, err
}

// cacheName keeps apart the copies of readers in different folders of one origin.
func cacheName(id string) string {
	if folder := Folder(); folder != "/" {
		return cachePrefix + id + " " + folder
	}
	return cachePrefix + id
}

func (device) IDs() (ids []string, err error) {
	if !caches.Truthy() {
		return nil, nil
	}
	names, err := ui.Await(caches.Call("keys"))
	if err != nil {
		return nil, err
	}
	for i := range names.Length() {
		name := names.Index(i).String()
		if id, _, _ := strings.Cut(strings.TrimPrefix(name, cachePrefix), " "); name == cacheName(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (device) Drop(id string) error {
	_, err := ui.Await(caches.Call("delete", cacheName(id)))
	return err
}

type cache struct {
	js.Value
	id string
}

func (c cache) match(key string) (response js.Value, found bool, err error) {
	response, err = ui.Await(c.Call("match", keyPrefix+key, anyVariant))
	return response, response.Truthy(), err
}

// put starts to store an answer. Its promise gives undefined, or else the failure.
func (c cache) put(key string, response js.Value) js.Value {
	return c.Call("put", keyPrefix+key, response).Call("catch", asValue)
}

func isText(response js.Value) bool {
	mediaType, _, _ := strings.Cut(header(response, "Content-Type"), ";")
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "json")
}

// compressed leaves alone what is small, and the types that have a compression of their own.
func compressed(response js.Value, size int) js.Value {
	if size < compressFrom || !isText(response) || !response.Get("body").Truthy() {
		return response
	}
	headers := js.Global().Get("Headers").New(response.Get("headers"))
	headers.Call("set", encodingHeader, "gzip")
	body := response.Get("body").Call("pipeThrough", js.Global().Get("CompressionStream").New("gzip"))
	return js.Global().Get("Response").New(body, map[string]any{"status": response.Get("status"), "headers": headers})
}

// bodyOf undoes compressed.
func bodyOf(response js.Value) ([]byte, error) {
	if header(response, encodingHeader) != "" {
		response = js.Global().Get("Response").New(response.Get("body").Call("pipeThrough", js.Global().Get("DecompressionStream").New("gzip")))
	}
	body, err := ui.Await(response.Call("arrayBuffer"))
	if err != nil {
		return nil, err
	}
	return ui.GoBytes(body), nil
}

// stored waits for every one of the puts.
func stored(puts ...any) error {
	failures, _ := ui.Await(js.Global().Get("Promise").Call("all", puts))
	switch failure := failures.Call("find", js.Global().Get("Boolean")); {
	case !failure.Truthy():
		return nil
	case isQuotaError(failure):
		return offline.ErrFull
	default:
		return fmt.Errorf("a file could not be stored: %s", failure.Get("message").String())
	}
}

func (c cache) Read(key string) ([]byte, error) {
	response, found, err := c.match(key)
	if !found {
		return nil, err
	}
	return bodyOf(response)
}

func (c cache) Write(key, label string, data []byte) error {
	options := map[string]any{"headers": map[string]any{api.SnapshotHeader: label, "Content-Type": "application/json"}}
	return stored(c.put(key, compressed(js.Global().Get("Response").New(ui.JSBytes(data), options), len(data))))
}

func (c cache) Put(key string, data []byte) error {
	return stored(c.put(key, js.Global().Get("Response").New(ui.JSBytes(data))))
}

func (c cache) Text(key string) (body []byte, contentType string, err error) {
	response, found, err := c.match(key)
	if !found || !response.Get("ok").Bool() || !isText(response) {
		return nil, "", err
	}
	body, err = bodyOf(response)
	return body, header(response, "Content-Type"), err
}

func (c cache) Label(key string) (string, error) {
	response, found, err := c.match(key)
	if !found {
		return "", err
	}
	return header(response, api.SnapshotHeader), nil
}

func (c cache) Has(key string) bool {
	_, found, _ := c.match(key)
	return found
}

func (c cache) Delete(key string) error {
	_, err := ui.Await(c.Call("delete", keyPrefix+key, anyVariant))
	return err
}

func header(response js.Value, name string) string {
	if value := response.Get("headers").Call("get", name); value.Truthy() {
		return value.String()
	}
	return ""
}
