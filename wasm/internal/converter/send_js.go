package converter

import (
	"encoding/json"
	"fmt"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// moduleURL is relative to the page.
const moduleURL = "convert.wasm"

func send(request Request) (reply Reply, err error) {
	if _, err := ui.Await(js.Global().Call("loadProgram", moduleURL)); err != nil {
		return reply, fmt.Errorf("%s, which converts files, could not be loaded: %w", moduleURL, ui.ErrUnreachable)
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
