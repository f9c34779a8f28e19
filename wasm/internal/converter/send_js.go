package converter

import (
	"encoding/json"
	"fmt"
	"sync"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// moduleURL is relative to the page.
const moduleURL = "convert.wasm"

func send(request Request) (reply Reply, err error) {
	if err := load(); err != nil {
		return reply, fmt.Errorf("%s, which converts files, could not be loaded: %w", moduleURL, err)
	}
	message, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	args := []any{string(message)}
	for _, file := range request.Files {
		args = append(args, ui.JSBytes(file.Body))
	}
	err = json.Unmarshal([]byte(js.Global().Call(Global, args...).String()), &reply)
	return reply, err
}

var loading sync.Mutex

// load starts the module unless it is running. After a failure the next call tries again.
func load() error {
	loading.Lock()
	defer loading.Unlock()
	global := js.Global()
	if global.Get(Global).Truthy() {
		return nil
	}
	response, err := ui.Await(global.Call("fetch", moduleURL))
	if err != nil {
		return ui.ErrUnreachable
	}
	if !response.Get("ok").Bool() {
		return fmt.Errorf("the server answered with status %d", response.Get("status").Int())
	}
	// Streaming needs this media type, which plain file servers often do not know.
	response = global.Get("Response").New(response.Get("body"), map[string]any{"headers": map[string]any{"Content-Type": "application/wasm"}})
	runtime := global.Get("Go").New()
	// See "Memory under wasm" in docs/architecture.md.
	runtime.Set("env", map[string]any{"GODEBUG": "gcstoptheworld=2", "GOGC": "400"})
	module, err := ui.Await(global.Get("WebAssembly").Call("instantiateStreaming", response, runtime.Get("importObject")))
	if err == nil {
		runtime.Call("run", module.Get("instance"))
	}
	return err
}
