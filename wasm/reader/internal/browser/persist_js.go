package browser

import (
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Persist asks the browser not to evict the site's storage, and reports whether it agreed.
func Persist() bool {
	manager := navigator.Get("storage")
	if !manager.Truthy() || !manager.Get("persist").Truthy() {
		return false
	}
	granted, _ := ui.Await(manager.Call("persist"))
	return granted.Truthy()
}

// ClearsIdleSites is true in Safari, and in every browser on an iPhone, unless the reader is installed.
func ClearsIdleSites() bool {
	installed := js.Global().Call("matchMedia", "(display-mode: standalone)").Get("matches").Bool()
	return navigator.Get("vendor").String() == "Apple Computer, Inc." && !installed
}
