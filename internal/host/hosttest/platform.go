// Package hosttest is a platform in memory, on which the worker's handlers run natively with a clock that the test moves.
package hosttest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/channelbar/channelbar/internal/host"
)

// Origin is where the worker appears to be.
const Origin = "https://channelbar.test"

// Platform runs one request or alarm at a time. A request that waits runs the alarms that fall due meanwhile.
type Platform struct {
	Handler host.Handler
	// Web answers every request that the worker makes. No socket is opened.
	Web http.Handler
	KV  snapshot.Store
	Now time.Time
	// Allow, if set, stands for the rate limits.
	Allow func(limiter host.Limiter, key string) bool

	// Mail is what has been sent.
	Mail []Mail
	// Alarms, ObjectRequests and RowsWritten count what Cloudflare bills.
	Alarms, ObjectRequests, RowsWritten int
	// MostFetches is the most that any one invocation has made.
	MostFetches int

	objects map[host.Object]*object
}

// Mail is one message.
type Mail struct {
	From, To string
	Message  []byte
}

// New gives an empty platform.
func New(handler host.Handler, web http.Handler) *Platform {
	return &Platform{
		Handler: handler, Web: web, KV: storetest.Memory{},
		Now:     time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC),
		objects: map[host.Object]*object{},
	}
}

// Request makes a request for Do. The path may be one that net/url would refuse.
func Request(method, pathAndQuery, body string) *http.Request {
	r := httptest.NewRequest(method, Origin+"/", bytes.NewReader([]byte(body)))
	path, query, _ := bytes.Cut([]byte(pathAndQuery), []byte("?"))
	r.RequestURI, r.URL.Path, r.URL.RawQuery = pathAndQuery, string(path), string(query)
	return r
}

// Do sends a request to the front worker.
func (p *Platform) Do(r *http.Request) *httptest.ResponseRecorder { return p.DoAt(host.Front, r) }

// DoAt sends a request to a place that no client can reach.
func (p *Platform) DoAt(place host.Place, r *http.Request) *httptest.ResponseRecorder {
	body, _ := io.ReadAll(r.Body)
	return p.serve(host.Object{Place: place}, r, body)
}

func (p *Platform) serve(at host.Object, r *http.Request, body []byte) *httptest.ResponseRecorder {
	t := &task{platform: p, place: at.Place, body: body}
	if at.Place != host.Front {
		p.ObjectRequests++
		t.object = p.object(at)
	}
	w := recorder{httptest.NewRecorder()}
	p.Handler(w, r.Clone(r.Context()), t)
	p.MostFetches = max(p.MostFetches, t.fetches)
	if t.forward != nil {
		return p.serve(*t.forward, r, body)
	}
	return w.ResponseRecorder
}

// Advance moves the clock, and runs each alarm at its time.
func (p *Platform) Advance(duration time.Duration) {
	end := p.Now.Add(duration)
	for p.runNextAlarm(end) {
	}
	p.moveTo(end)
}

func (p *Platform) moveTo(at time.Time) {
	if at.After(p.Now) {
		p.Now = at
	}
}

func (p *Platform) runNextAlarm(notAfter time.Time) bool {
	var next *object
	for _, o := range p.objects {
		if o.alarm.IsZero() || o.inAlarm || o.alarm.After(notAfter) {
			continue
		}
		if next == nil || o.alarm.Before(next.alarm) || o.alarm.Equal(next.alarm) && o.number < next.number {
			next = o
		}
	}
	if next == nil {
		return false
	}
	p.moveTo(next.alarm)
	p.Alarms++
	next.alarm, next.inAlarm = time.Time{}, true
	if p.serve(next.name, Request(http.MethodPost, "/internal/alarm", ""), nil).Code != http.StatusOK {
		next.alarm = p.Now.Add(time.Minute)
	}
	next.inAlarm = false
	return true
}

// Restart makes every object lose its memory, as a deploy does.
func (p *Platform) Restart() {
	for _, o := range p.objects {
		o.number = nextNumber()
	}
}

// Rows gives an object's storage.
func (p *Platform) Rows(name host.Object) map[string][]byte { return p.object(name).rows }

func (p *Platform) object(name host.Object) *object {
	if p.objects[name] == nil {
		p.objects[name] = &object{platform: p, name: name, number: nextNumber(), rows: map[string][]byte{}}
	}
	return p.objects[name]
}

// objectsMade spans platforms, as the worker's own memory does.
var objectsMade int

func nextNumber() int {
	objectsMade++
	return objectsMade
}

type recorder struct{ *httptest.ResponseRecorder }

func (r recorder) WriteBlob(blob host.Blob) error {
	_, err := r.Write(blob.Bytes())
	return err
}
