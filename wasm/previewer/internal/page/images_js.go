package page

import (
	"encoding/json"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// typingPause keeps each prefix of a URL that is being typed from becoming a request.
const typingPause = 500 * time.Millisecond

// images loads the pictures that the session wants, from dropped files or from the web.
type images struct {
	host host
	// dropped has the object URL of each dropped image, by its path.
	dropped map[string]string
	// web is whether other sites may be asked; chosen, whether the user last said that they may.
	web, chosen bool
	loading     map[string]bool
	// round changes whenever loads under way may no longer be the right ones.
	round int
	pause *time.Timer
	// loaded waits to be sent, so that a hundred icons cost a few redraws.
	loaded map[string]bar.Picture
}

func newImages(h host) images {
	return images{host: h, chosen: true, dropped: map[string]string{}, loading: map[string]bool{}, loaded: map[string]bar.Picture{}}
}

// opened is told of each new file. Somebody else's link does not get to make requests unasked.
func (m *images) opened(shared bool) {
	m.web = m.chosen && !shared
	ui.ByID("web-logos").Set("checked", m.web)
	m.forget()
}

func (m *images) allowWeb(allowed bool) {
	m.web, m.chosen = allowed, allowed
	m.forget()
}

func (m *images) add(files []droppedFile) {
	urls := js.Global().Get("URL")
	for _, file := range files {
		if old, ok := m.dropped[file.path]; ok {
			urls.Call("revokeObjectURL", old)
		}
		// A file of the same name that was dropped earlier is an older version of this one.
		if !strings.Contains(file.path, "/") {
			if old, ok := nearestPath(file.path, m.dropped); ok {
				urls.Call("revokeObjectURL", m.dropped[old])
				delete(m.dropped, old)
			}
		}
		m.dropped[file.path] = urls.Call("createObjectURL", file.Value).String()
	}
	m.forget()
}

func (m *images) forget() {
	m.round++
	clear(m.loading)
	clear(m.loaded)
	m.host.tell("forget-pictures", "")
}

func (m *images) want(list js.Value, typing bool) {
	if m.pause != nil {
		m.pause.Stop()
	}
	if list.Length() == 0 {
		return
	}
	var delay time.Duration
	if typing {
		delay = typingPause
	}
	m.pause = time.AfterFunc(delay, func() {
		for i := range list.Length() {
			if url := list.Index(i).String(); !m.loading[url] {
				m.loading[url] = true
				go m.load(url, m.round)
			}
		}
	})
}

func (m *images) load(url string, round int) {
	var picture bar.Picture
	switch path, dropped := nearestPath(url, m.dropped); {
	case dropped:
		picture = bar.Load(m.dropped[path])
	case !weburl.IsWeb(url):
		picture.State = bar.Missing
	case m.web || strings.HasPrefix(url, ui.PageURL("samples/")):
		picture = bar.Load(url)
	}
	if round != m.round {
		return
	}
	if m.loaded[url] = picture; len(m.loaded) == 1 {
		time.AfterFunc(20*time.Millisecond, m.send)
	}
}

func (m *images) send() {
	encoded, _ := json.Marshal(m.loaded)
	m.host.tell("pictures", string(encoded))
	for url := range m.loaded {
		delete(m.loading, url)
	}
	clear(m.loaded)
}
