package ui

import (
	"errors"
	"syscall/js"
	"time"
)

// Await waits for a promise. It blocks, so an event handler must call it from a new goroutine.
func Await(promise js.Value) (js.Value, error) {
	var (
		value js.Value
		err   error
	)
	settled := make(chan struct{})
	resolve := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	defer resolve.Release()
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		reason := args[0]
		if reason.Type() == js.TypeObject {
			reason = reason.Get("message")
		}
		err = errors.New(reason.String())
		close(settled)
		return nil
	})
	defer reject.Release()
	js.Global().Get("Promise").Call("resolve", promise).Call("then", resolve, reject)
	<-settled
	return value, err
}

// GoBytes copies an ArrayBuffer or a Uint8Array.
func GoBytes(buffer js.Value) []byte {
	array := js.Global().Get("Uint8Array")
	if !buffer.InstanceOf(array) {
		buffer = array.New(buffer)
	}
	data := make([]byte, buffer.Length())
	js.CopyBytesToGo(data, buffer)
	return data
}

// JSBytes copies data into a new Uint8Array.
func JSBytes(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// PageURL resolves a reference against the page's own address.
func PageURL(reference string) string {
	return js.Global().Get("URL").New(reference, js.Global().Get("location").Get("href")).Get("href").String()
}

// LocalZone is the IANA name of the browser's time zone.
func LocalZone() string {
	return js.Global().Get("Intl").Call("DateTimeFormat").Call("resolvedOptions").Get("timeZone").String()
}

// Download offers data to the user as a file.
func Download(name, mediaType string, data []byte) {
	blob := js.Global().Get("Blob").New([]any{JSBytes(data)}, map[string]any{"type": mediaType})
	address := js.Global().Get("URL").Call("createObjectURL", blob)
	link := Wrap(document.Call("createElement", "a"))
	link.SetAttribute("href", address.String())
	link.SetAttribute("download", name)
	link.Click()
	time.AfterFunc(time.Minute, func() { js.Global().Get("URL").Call("revokeObjectURL", address) })
}

// Copy puts text on the clipboard. It blocks, like Await.
func Copy(text string) error { return CopyLater(js.ValueOf(text)) }

// CopyLater is Copy for the promise of a text. Safari allows copying only during the click, so it
// must be called before anything is awaited.
func CopyLater(text js.Value) error {
	clipboard := js.Global().Get("navigator").Get("clipboard")
	if !clipboard.Truthy() {
		return errors.New("the browser offers the clipboard only to HTTPS pages")
	}
	if item := js.Global().Get("ClipboardItem"); item.Truthy() {
		_, err := Await(clipboard.Call("write", []any{item.New(map[string]any{"text/plain": text})}))
		if err == nil {
			return nil
		}
	}
	// Older browsers take no promise, but let the click last longer.
	text, err := Await(text)
	if err == nil {
		_, err = Await(clipboard.Call("writeText", text))
	}
	return err
}
