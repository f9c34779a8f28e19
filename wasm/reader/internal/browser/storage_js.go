package browser

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

const recordStore = "records"

// storage is a records.Storage on IndexedDB, whose transactions keep tabs from undoing each other's changes.
type storage struct{ database js.Value }

// openStorage opens the database of the site at that path. Sites under other paths share the origin.
func openStorage(site string) (opened storage, err error) {
	defer catch(&err)
	request := js.Global().Get("indexedDB").Call("open", "channelbar-reader "+site)
	upgrade := js.FuncOf(func(js.Value, []js.Value) any { return request.Get("result").Call("createObjectStore", recordStore) })
	defer upgrade.Release()
	request.Set("onupgradeneeded", upgrade)
	if err := settle(request, "onsuccess", "onerror"); err != nil {
		return storage{}, err
	}
	return storage{request.Get("result")}, nil
}

func (s storage) store(mode string) js.Value {
	return s.database.Call("transaction", recordStore, mode).Call("objectStore", recordStore)
}

func (s storage) Get(key string) (value []byte, err error) {
	defer catch(&err)
	request := s.store("readonly").Call("get", key)
	if err := settle(request, "onsuccess", "onerror"); err != nil {
		return nil, err
	}
	return bytesOrNil(request.Get("result")), nil
}

func (s storage) List(prefix string) (values [][]byte, err error) {
	defer catch(&err)
	request := s.store("readonly").Call("getAll", js.Global().Get("IDBKeyRange").Call("bound", prefix, prefix+"\uffff"))
	if err := settle(request, "onsuccess", "onerror"); err != nil {
		return nil, err
	}
	result := request.Get("result")
	for i := range result.Length() {
		values = append(values, ui.GoBytes(result.Index(i)))
	}
	return values, nil
}

func (s storage) Change(key string, change func([]byte) ([]byte, error)) (err error) {
	defer catch(&err)
	store := s.store("readwrite")
	request := store.Call("get", key)
	var refusal error
	// The write must be made in this callback, or the transaction would have ended.
	write := js.FuncOf(func(js.Value, []js.Value) any {
		var value []byte
		switch value, refusal = change(bytesOrNil(request.Get("result"))); {
		case refusal != nil:
		case value == nil:
			store.Call("delete", key)
		default:
			store.Call("put", ui.JSBytes(value), key)
		}
		return nil
	})
	defer write.Release()
	request.Set("onsuccess", write)
	if err := settle(store.Get("transaction"), "oncomplete", "onabort"); err != nil {
		return err
	}
	return refusal
}

// settle waits until a request or transaction fires one of two events.
func settle(target js.Value, success, failure string) error {
	settled := make(chan struct{})
	handler := js.FuncOf(func(js.Value, []js.Value) any {
		close(settled)
		return nil
	})
	defer handler.Release()
	target.Set(success, handler)
	target.Set(failure, handler)
	<-settled
	switch cause := target.Get("error"); {
	case !cause.Truthy():
		return nil
	case isQuotaError(cause):
		return errors.New("this device has no room left for the reader")
	default:
		return storageError(cause)
	}
}

// catch turns an exception, such as that of a browser which blocks storage, into an error.
func catch(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case js.Error:
		*err = storageError(thrown.Value)
	default:
		panic(thrown)
	}
}

func storageError(cause js.Value) error {
	return fmt.Errorf("this browser's storage cannot be used: %s", cause.Get("message").String())
}

func isQuotaError(cause js.Value) bool { return cause.Get("name").String() == "QuotaExceededError" }

func bytesOrNil(value js.Value) []byte {
	if value.IsUndefined() {
		return nil
	}
	return ui.GoBytes(value)
}
