package device

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// ErrFull says that the browser will store no more for this site.
var ErrFull = errors.New("the browser has no more room for this site")

var (
	glue    = js.Global().Get("channelbarDevice")
	promise = js.Global().Get("Promise")
)

func callStore(method string, args ...any) (js.Value, error) {
	value := glue.Get("store").Call(method, args...)
	if !value.InstanceOf(promise) {
		return value, nil
	}
	value, err := ui.Await(value)
	switch {
	case err == nil:
		return value, nil
	case err.Error() == "QuotaExceededError":
		return value, ErrFull
	}
	return value, fmt.Errorf("the browser's storage failed: %w", err)
}

func get(method, key string) (js.Value, error) {
	value, err := callStore(method, key)
	if err == nil && value.IsUndefined() {
		err = snapshot.ErrMissing
	}
	return value, err
}

// Store is the values whose keys start with this prefix.
type Store string

// Get implements snapshot.Store.
func (s Store) Get(key string) ([]byte, error) {
	value, err := get("get", string(s)+key)
	if err != nil {
		return nil, err
	}
	return ui.GoBytes(value), nil
}

// GetRange implements snapshot.RangeGetter, for a value that never changes.
func (s Store) GetRange(key string, offset, length int) ([]byte, error) {
	value, err := get("getFixed", string(s)+key)
	if err != nil {
		return nil, err
	}
	if offset+length > value.Length() {
		return nil, errors.New("a stored value is cut short")
	}
	return ui.GoBytes(value.Call("subarray", offset, offset+length)), nil
}

// Put implements snapshot.Store.
func (s Store) Put(key string, value []byte) error {
	_, err := callStore("put", string(s)+key, ui.JSBytes(value))
	return err
}

// Delete implements snapshot.Store.
func (s Store) Delete(key string) error {
	_, err := callStore("remove", string(s)+key)
	return err
}

// Clear deletes all of it at once.
func (s Store) Clear() error {
	_, err := callStore("removeAll", string(s))
	return err
}

// Lock waits until no tab works on the channel. Unless wanted is nil, the caller is one that gives
// way: wanted is called when another, without one, is waiting.
func Lock(id string, wanted func()) (unlock func(), err error) {
	callback := js.FuncOf(func(js.Value, []js.Value) any {
		wanted()
		return nil
	})
	args := []any{id}
	if wanted != nil {
		args = append(args, callback)
	}
	release, err := ui.Await(glue.Call("lock", args...))
	return func() {
		release.Invoke()
		callback.Release()
	}, err
}
