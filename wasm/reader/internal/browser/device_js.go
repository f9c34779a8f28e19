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
	opened, err := ui.Await(caches.Call("open", cachePrefix+id))
	return cache{opened, id}, err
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
	body, err := ui.Await(response.Call("arrayBuffer"))
	if err != nil {
		return nil, err
	}
	return ui.GoBytes(body), nil
}

func (c cache) Write(key, snapshot string, data []byte) error {
	options := map[string]any{"headers": map[string]any{api.SnapshotHeader: snapshot}}
	return stored(c.put(key, js.Global().Get("Response").New(ui.JSBytes(data), options)))
}

func (c cache) Snapshot(key string) (string, error) {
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

// Persist asks the browser not to evict the site's storage, and reports whether it agreed.
func Persist() bool {
	manager := navigator.Get("storage")
	if !manager.Truthy() || !manager.Get("persist").Truthy() {
		return false
	}
	granted, _ := ui.Await(manager.Call("persist"))
	return granted.Truthy()
}
