// Command convert is the browser's second module. It holds the importers, the exporters and the
// character tables, and pages load it through package converter only when they need one of them.
package main

import (
	"encoding/json"
	"fmt"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/wasm/convert/internal/operations"
	"github.com/channelbar/channelbar/wasm/internal/converter"
)

func main() {
	js.Global().Set(converter.Global, js.FuncOf(func(_ js.Value, args []js.Value) any {
		reply, _ := json.Marshal(answer(args[0].String(), args[1:]))
		return string(reply)
	}))
	select {}
}

func answer(message string, bodies []js.Value) (reply converter.Reply) {
	// A panic would end the module for the life of the page.
	defer func() {
		if cause := recover(); cause != nil {
			reply = converter.Reply{Error: fmt.Sprintf("the converter failed: %v", cause)}
		}
	}()
	var request converter.Request
	if err := json.Unmarshal([]byte(message), &request); err != nil {
		return converter.Reply{Error: "the request is not valid JSON: " + err.Error()}
	}
	for i, body := range bodies {
		request.Files[i].Body = make([]byte, body.Length())
		js.CopyBytesToGo(request.Files[i].Body, body)
	}
	return operations.Answer(request, time.Now())
}
