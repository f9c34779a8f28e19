package session_test

import (
	"archive/zip"
	"encoding/base64"
	"io/fs"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/session"
)

// editor stands where the page does: it holds the text, makes the edits and keeps the panels.
type editor struct {
	testing.TB
	session *session.Session
	text    []uint16
	url     string
	cursor  int
	slots   map[string]*ui.Node
	reply   session.Reply
}

func open(t testing.TB, text string) *editor {
	now := func() time.Time { return time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC) }
	e := &editor{TB: t, session: session.New(now), url: "https://a.test/c.cdf", slots: map[string]*ui.Node{}}
	e.setText(text)
	return e
}

func (e *editor) String() string { return string(utf16.Decode(e.text)) }

func (e *editor) setText(text string) {
	e.text = utf16.Encode([]rune(text))
	e.session.Replace(session.Span{To: math.MaxInt}, []byte(text))
	e.do("", "")
}

func (e *editor) do(action, value string) {
	reply, panels := e.session.Handle(session.Request{
		Action: action, Value: value, URL: e.url, Length: len(e.text), Cursor: e.cursor,
		Visible: session.Span{From: max(0, e.cursor-2000), To: e.cursor + 2000},
	})
	e.reply = reply
	for _, slot := range ui.Decode(panels) {
		e.slots[slot.Tag] = slot
	}
	if reply.Edits != nil {
		for _, edit := range slices.Backward(reply.Edits) {
			e.text = slices.Replace(e.text, edit.From, edit.To, utf16.Encode([]rune(edit.Insert))...)
		}
		e.setText(e.String())
	}
}

func (e *editor) slice(span session.Span) string {
	return string(utf16.Decode(e.text[span.From:span.To]))
}

func (e *editor) chooseZone(name string) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		e.Fatal(err)
	}
	zones, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib/time/zoneinfo.zip"))
	if err != nil {
		e.Fatal(err)
	}
	defer zones.Close()
	data, err := fs.ReadFile(zones, name)
	if err != nil {
		e.Fatal(err)
	}
	e.do("zone", name+" "+base64.StdEncoding.EncodeToString(data))
}

// find lists the elements in a slot that have the class, or else the tag.
func (e *editor) find(slot, name string) (found []*ui.Node) {
	for node := range e.slots[slot].All {
		if classes, _ := node.Get("class"); node.Tag == name || slices.Contains(strings.Fields(classes), name) {
			found = append(found, node)
		}
	}
	return found
}

func (e *editor) click(node *ui.Node) {
	action, _ := node.Get("data-action")
	value, _ := node.Get("data-value")
	e.do(action, value)
}

func textOf(nodes ...*ui.Node) string {
	var texts []string
	for _, node := range nodes {
		text := ""
		for part := range node.All {
			text += part.Text
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "|")
}

func (e *editor) expect(slot, name, want string) {
	e.Helper()
	if got := textOf(e.find(slot, name)...); got != want {
		e.Errorf("%s in %s:\n got %s\nwant %s", name, slot, got, want)
	}
}

func (e *editor) expectWithin(slot, want string) {
	e.Helper()
	if got := textOf(e.slots[slot]); !strings.Contains(got, want) {
		e.Errorf("%s lacks %q: %s", slot, want, got)
	}
}
