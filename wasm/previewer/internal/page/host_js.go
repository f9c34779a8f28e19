package page

import (
	"encoding/json"
	"errors"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/session"
)

// host is the editor's side, hostFor in static/scripts/previewer.ts.
type host struct{ js.Value }

// source describes the file in the editor.
type source struct {
	Name, URL string
	CRLF      bool
}

// tell passes an action on to the session.
func (h host) tell(action, value string) { h.Call("ask", action, value) }

// file is the editor's text, ready to leave it.
func (h host) file() (session.File, error) {
	var reply session.Reply
	answer, err := ui.Await(h.Call("ask", "file", ""))
	if err != nil || !answer.Truthy() {
		return session.File{}, errors.New("the text changed meanwhile; try again")
	}
	if err := decode(answer, &reply); err != nil {
		return session.File{}, err
	}
	return *reply.File, nil
}

func (h host) source() (current source) {
	_ = decode(h.Call("source"), &current)
	return current
}

// open puts a file in the editor.
func (h host) open(file channelText) {
	h.Call("open", file.name, file.url, file.text, file.keep, file.remark)
}

func (h host) notify(text string) { h.Call("notify", text) }

func (h host) report(err error) {
	if err != nil {
		h.Call("notify", api.Sentence(err.Error()), true)
	}
}

func decode(value js.Value, into any) error {
	return json.Unmarshal([]byte(js.Global().Get("JSON").Call("stringify", value).String()), into)
}
