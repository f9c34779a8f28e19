// Command text is the reader's Web Worker. It indexes and searches the copies on the device, and makes articles.
package main

import (
	"encoding/json"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/article"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/fulltext"
)

func main() {
	copies := &fulltext.Copies{Open: browser.OpenCopy, Exclusively: browser.Exclusively, Folder: browser.Folder()}
	js.Global().Set("channelbarText", js.FuncOf(func(_ js.Value, args []js.Value) any {
		message, port := args[0], args[1]
		go func() {
			reply, body, err := answer(copies, message.Get("request").String(), ui.GoBytes(message.Get("body")))
			if err != nil {
				reply.Error = err.Error()
			}
			encoded, _ := json.Marshal(reply)
			port.Call("postMessage", map[string]any{"reply": string(encoded), "body": ui.JSBytes(body)})
		}()
		return nil
	}))
	select {}
}

func answer(copies *fulltext.Copies, encoded string, page []byte) (reply browser.TextReply, body []byte, err error) {
	var request browser.TextRequest
	switch err = json.Unmarshal([]byte(encoded), &request); {
	case err != nil:
	case request.Search != nil:
		reply.SearchResults, err = copies.Search(request.Search.IDs, request.Search.Query, request.Search.Limit)
	case request.Article != nil:
		wanted := request.Article
		url, _ := weburl.Parse(wanted.URL)
		body, err = article.Document(links.Document{URL: url, ContentType: wanted.ContentType, Body: page}, article.Options{Theme: wanted.Theme, Size: wanted.Size})
	default:
		err = copies.Index(request.Index)
	}
	return reply, body, err
}
