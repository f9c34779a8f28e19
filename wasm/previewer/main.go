//go:build js

// The previewer's program. The page starts it twice: in itself, where it handles the controls, checks
// small files and draws the results, and in a Web Worker, where it checks large files.
package main

import (
	"encoding/json"
	"runtime"
	"runtime/debug"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/page"
	"github.com/channelbar/channelbar/wasm/previewer/internal/session"
)

func main() {
	if js.Global().Get("document").Truthy() {
		serveSession(func() {})
		page.Start()
	} else {
		serveSession(takeOverCollection())
	}
	select {}
}

// serveSession offers the function that static/scripts/previewer/analyse.ts calls.
func serveSession(collectIfDue func()) {
	current := session.New(time.Now)
	js.Global().Set("channelbarAnalyse", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var request session.Request
		if err := json.Unmarshal([]byte(args[0].String()), &request); err != nil {
			panic(err)
		}
		if change := request.Change; change != nil {
			current.Replace(*change, ui.GoBytes(args[1]))
		}
		collectIfDue()
		reply, panels := current.Handle(request)
		encoded, err := json.Marshal(reply)
		if err != nil {
			panic(err)
		}
		return []any{string(encoded), ui.JSBytes(panels)}
	}))
}

// takeOverCollection lets the caller choose when garbage is collected. Just after a new text has
// arrived the old tree is dead and almost nothing is live, so a collection is nearly free; left to
// itself, Go would collect in the middle of reading, at a fifth of the keystroke's time.
func takeOverCollection() (collectIfDue func()) {
	const (
		garbageAllowed = 8 << 20
		// backstop is for single requests that make much garbage, such as repairing a huge file.
		backstop = 512 << 20
	)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(backstop)
	var stats runtime.MemStats
	var collectedAt uint64
	return func() {
		if runtime.ReadMemStats(&stats); stats.TotalAlloc-collectedAt > garbageAllowed {
			runtime.GC()
			collectedAt = stats.TotalAlloc
		}
	}
}
