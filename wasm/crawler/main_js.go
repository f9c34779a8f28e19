// The crawler's program. It runs in a Web Worker, and answers the requests of wasm/internal/crawler.
package main

import (
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/crawler/internal/device"
	"github.com/channelbar/channelbar/wasm/crawler/internal/host"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

func main() {
	h := host.New(ui.PageURL("."))
	js.Global().Set("channelbarCrawl", js.FuncOf(func(_ js.Value, args []js.Value) any {
		question, reply := args[0], args[1]
		go func() {
			answer := h.Answer(host.Request{
				Method: question.Get("method").String(), Path: question.Get("path").String(),
				Body: ui.GoBytes(question.Get("body")), Folder: device.FolderOf(question.Get("folder")),
			})
			headers := make([]any, len(answer.Headers))
			for i, header := range answer.Headers {
				headers[i] = []any{header[0], header[1]}
			}
			reply.Invoke(map[string]any{"status": answer.Status, "headers": headers, "body": ui.JSBytes(answer.Body)})
		}()
		return nil
	}))
	select {}
}
