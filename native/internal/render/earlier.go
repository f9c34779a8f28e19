package render

import (
	"net/http"
	"sync"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// earlier reads the copy that the update will replace. What cannot be read there is fetched and drawn again.
type earlier struct {
	store   snapshot.Getter
	current func() *snapshot.Snapshot
}

func newEarlier(store snapshot.Getter, channelID string) *earlier {
	return &earlier{store: store, current: sync.OnceValue(func() *snapshot.Snapshot {
		if head, err := snapshot.ReadHead(store, channelID); err == nil {
			return head.Current
		}
		return nil
	})}
}

func (e *earlier) file(url string) *snapshot.File {
	if e.current() == nil {
		return nil
	}
	file, err := e.current().Find(e.store, url)
	if err != nil || file == nil || file.Skipped != "" || file.Redirect != "" || file.StandIn {
		return nil
	}
	return file
}

// response is what the site sent for a URL, or nil.
func (e *earlier) response(url string) *response {
	file := e.file(url)
	if file == nil {
		return nil
	}
	sent := file.Body
	if file.Response != nil {
		sent = file.Response.Body
	}
	body, err := sent.Load(e.store)
	header, headerErr := file.Header(e.store)
	if err != nil || headerErr != nil {
		return nil
	}
	return &response{status: http.StatusOK, header: header, body: body}
}

// drawn is the page that was drawn for a URL, or nil.
func (e *earlier) drawn(url string) []byte {
	file := e.file(url)
	if file == nil || file.Response == nil {
		return nil
	}
	body, _ := file.Body.Load(e.store)
	return body
}
