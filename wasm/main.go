//go:build js

// The previewer's program. The page starts it twice: in a Web Worker, where it reads and checks
// the text, and in the page itself, where it draws the results and handles the controls.
package main

import (
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/wasm/page"
	"github.com/channelbar/channelbar/wasm/session"
	"github.com/channelbar/channelbar/wasm/ui"
)

func main() {
	if js.Global().Get("document").Truthy() {
		page.Start()
	} else {
		serveSession()
	}
	select {}
}

// serveSession offers the function that static/scripts/analyser.ts calls.
func serveSession() {
	current := session.New(time.Now)
	js.Global().Set("channelbarAnalyse", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var request session.Request
		if err := json.Unmarshal([]byte(args[0].String()), &request); err != nil {
			panic(err)
		}
		if text := args[1]; text.Truthy() {
			current.SetText(string(ui.GoBytes(text)))
		}
		reply, panels := current.Handle(request)
		encoded, err := json.Marshal(reply)
		if err != nil {
			panic(err)
		}
		return []any{string(encoded), ui.JSBytes(panels)}
	}))
}
