package browser

import (
	"errors"
	"fmt"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/instance"
	"github.com/channelbar/channelbar/wasm/reader/offline"
	"github.com/channelbar/channelbar/wasm/ui"
)

// The service worker reads the caches by these names.
const (
	cachePrefix = "channelbar-copy "
	keyPrefix   = "/device/"
)

// downloadTimeout lets the largest file that an instance stores arrive over a slow line.
const downloadTimeout = 10 * time.Minute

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
	opened, err := ui.Await(caches.Call("open", cachePrefix+id))
	return cache{opened}, err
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
		if id, ok := strings.CutPrefix(names.Index(i).String(), cachePrefix); ok {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (device) Drop(id string) error {
	_, err := ui.Await(caches.Call("delete", cachePrefix+id))
	return err
}

type cache struct{ js.Value }

func (c cache) match(key string) (response js.Value, found bool, err error) {
	response, err = ui.Await(c.Call("match", keyPrefix+key, anyVariant))
	return response, response.Truthy(), err
}

func (c cache) put(key string, response js.Value) error {
	failure, _ := ui.Await(c.Call("put", keyPrefix+key, response).Call("catch", asValue))
	switch {
	case !failure.Truthy():
		return nil
	case isQuotaError(failure):
		return offline.ErrFull
	}
	return fmt.Errorf("a file could not be stored: %s", failure.Get("message").String())
}

func (c cache) Read(key string) ([]byte, error) {
	response, found, err := c.match(key)
	if !found {
		return nil, err
	}
	body, err := ui.Await(response.Call("arrayBuffer"))
	if err != nil {
		return nil, err
	}
	return ui.GoBytes(body), nil
}

func (c cache) Write(key, snapshot string, data []byte) error {
	options := map[string]any{"headers": map[string]any{api.SnapshotHeader: snapshot}}
	return c.put(key, js.Global().Get("Response").New(ui.JSBytes(data), options))
}

func (c cache) Snapshot(key string) (string, error) {
	response, found, err := c.match(key)
	if !found {
		return "", err
	}
	return snapshotOf(response), nil
}

func (c cache) Has(key string) (bool, error) {
	_, found, err := c.match(key)
	return found, err
}

// Download leaves the body to the browser: it never enters Go's memory.
func (c cache) Download(key, path, snapshot string) error {
	// A redirect is not followed, because an answer that came through one cannot serve a navigation.
	options := map[string]any{"cache": "no-store", "redirect": "manual", "signal": timeout(downloadTimeout)}
	response, err := ui.Await(js.Global().Call("fetch", path, options))
	if err != nil {
		return instance.ErrUnreachable
	}
	status, from := response.Get("status").Int(), snapshotOf(response)
	switch {
	case from == snapshot && (status/100 == 2 || status == 404):
		// If the snapshot itself cannot serve a path, asking again would not help: the device mirrors that.
		return c.put(key, response)
	case status == 0 || from != "" && from != snapshot:
		return offline.ErrSuperseded
	}
	return fmt.Errorf("the instance answered %s with status %d", path, status)
}

func (c cache) Delete(key string) error {
	_, err := ui.Await(c.Call("delete", keyPrefix+key, anyVariant))
	return err
}

func snapshotOf(response js.Value) string {
	if value := response.Get("headers").Call("get", api.SnapshotHeader); value.Truthy() {
		return value.String()
	}
	return ""
}

// Persist asks the browser not to evict the site's storage, and reports whether it agreed.
func Persist() bool {
	manager := navigator.Get("storage")
	if !manager.Truthy() || !manager.Get("persist").Truthy() {
		return false
	}
	granted, _ := ui.Await(manager.Call("persist"))
	return granted.Truthy()
}
