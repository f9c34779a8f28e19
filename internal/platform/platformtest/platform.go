// Package platformtest is a platform in memory, with a clock that the test moves. Like the worker, it serves a request
// again when that enters a partition, and it counts what Cloudflare would bill.
package platformtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/channelbar/channelbar/internal/platform"
)

// Origin is where the instance appears to be.
const Origin = "https://channelbar.test"

// Platform runs one request or alarm at a time. A request that waits runs the alarms that fall due meanwhile.
type Platform struct {
	Application platform.Application
	// Web answers every request that the instance makes. No socket is opened. A handler that panics with an error
	// makes the download fail with it.
	Web http.Handler
	KV  snapshot.Store
	// Pages are the static site's, by path.
	Pages map[string]string
	Now   time.Time
	// Allow, if set, stands for the rate limits.
	Allow func(limit platform.Limit, client string) bool

	// Mail is what has been sent.
	Mail []Mail
	// Alarms, which are the channels', ObjectRequests and RowsWritten count what Cloudflare bills.
	Alarms, ObjectRequests, RowsWritten int
	// MostFetches, and MostOperations on KV and other partitions, are the most that any one invocation has made.
	MostFetches, MostOperations int

	partitions map[platform.Name]*partition
	cache      map[string]cached
}

// Mail is one message.
type Mail struct {
	From, To string
	Message  []byte
}

// New gives an empty platform.
func New(application platform.Application, web http.Handler) *Platform {
	return &Platform{
		Application: application, Web: web, KV: storetest.Memory{},
		Now:        time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC),
		partitions: map[platform.Name]*partition{}, cache: map[string]cached{},
	}
}

// Request makes a request for Do. The path may be one that net/url would refuse.
func Request(method, pathAndQuery, body string) *http.Request {
	r := httptest.NewRequest(method, Origin+"/", strings.NewReader(body))
	path, query, _ := strings.Cut(pathAndQuery, "?")
	r.RequestURI, r.URL.Path, r.URL.RawQuery = pathAndQuery, path, query
	return r
}

// Do answers a client's request.
func (p *Platform) Do(r *http.Request) *httptest.ResponseRecorder {
	body, _ := io.ReadAll(r.Body)
	var inside *partition
	for {
		w, x := p.begin(inside), exchange{httptest.NewRecorder(), body}
		p.Application.Serve(x, r.Clone(r.Context()), w.env())
		if w.forward == nil {
			return x.ResponseRecorder
		}
		inside = w.forward
	}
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
	var next *partition
	for _, o := range p.partitions {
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
	if next.kind == platform.Channel {
		p.Alarms++
	}
	next.alarm, next.inAlarm = time.Time{}, true
	interrupted := next.interrupted
	next.interrupted = 0
	p.Application.Alarm(p.begin(next).env(), interrupted)
	next.inAlarm = false
	return true
}

// Restart makes the partitions and the cache lose their memory, as a deploy does.
func (p *Platform) Restart() {
	clear(p.cache)
	for _, o := range p.partitions {
		o.state = nil
	}
}

// Interrupt has a partition's next alarm told that an earlier run of it died.
func (p *Platform) Interrupt(name platform.Name) { p.partition(name).interrupted++ }

// DropAlarm loses a partition's alarm, as Cloudflare does with one that has died six times.
func (p *Platform) DropAlarm(name platform.Name) { p.partition(name).alarm = time.Time{} }

// Rows gives a partition's rows.
func (p *Platform) Rows(name platform.Name) map[string][]byte { return p.partition(name).rows }

func (p *Platform) partition(name platform.Name) *partition {
	if p.partitions[name] == nil {
		p.partitions[name] = &partition{platform: p, kind: name.Kind, number: len(p.partitions), rows: map[string][]byte{}}
	}
	return p.partitions[name]
}
