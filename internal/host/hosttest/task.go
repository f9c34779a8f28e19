package hosttest

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/host"
)

// task is the host.Host of one request. Its jobs end at once, and its memory keeps nothing.
type task struct {
	platform *Platform
	place    host.Place
	object   *object
	body     []byte
	forward  *host.Object
	ended    []host.Outcome
	fetches  int
}

func (t *task) Place() host.Place      { return t.place }
func (t *task) Now() time.Time         { return t.platform.Now }
func (t *task) ObjectNumber() int      { return t.object.number }
func (t *task) Memory() host.Memory    { return noMemory{} }
func (t *task) Jobs() host.Jobs        { return t }
func (t *task) Storage() host.Storage  { return t.object }
func (t *task) Forward(to host.Object) { t.forward = &to }
func (t *task) Notify()                {}

func (t *task) Load(key string, _ time.Duration) (host.Blob, error) {
	value, err := t.platform.KV.Get(key)
	switch {
	case errors.Is(err, snapshot.ErrMissing):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return host.Bytes(value), nil
}

func (t *task) Open(key string, _ int) (host.Blob, error) { return t.Load(key, 0) }

func (t *task) RequestBody(limit int) (host.Blob, error) {
	if len(t.body) > limit {
		return nil, host.ErrTooLarge
	}
	return host.Bytes(t.body), nil
}

func (t *task) Call(to host.Object, path string, body []byte) (int, []byte, error) {
	answer := t.platform.serve(to, Request(http.MethodPost, path, ""), body)
	return answer.Code, answer.Body.Bytes(), nil
}

func (t *task) Allow(limiter host.Limiter, key string) bool {
	return t.platform.Allow == nil || t.platform.Allow(limiter, key)
}

func (t *task) SendMail(from, to string, message []byte) error {
	t.platform.Mail = append(t.platform.Mail, Mail{from, to, message})
	return nil
}

func (t *task) Wait(duration time.Duration) {
	if len(t.ended) > 0 {
		return
	}
	if duration < 0 {
		panic("waiting for ever, with no job running")
	}
	if end := t.platform.Now.Add(duration); !t.platform.runNextAlarm(end) {
		t.platform.moveTo(end)
	}
}

func (t *task) Download(id int, request host.Request) {
	t.fetches++
	r := httptest.NewRequest(http.MethodGet, request.URL, nil)
	for name, value := range request.Header.All() {
		r.Header.Add(name, value)
	}
	w := httptest.NewRecorder()
	t.platform.Web.ServeHTTP(w, r)
	outcome := host.Outcome{ID: id, Status: w.Code}
	for name, values := range w.Header() {
		for _, value := range values {
			outcome.Header = outcome.Header.With(name, value)
		}
	}
	if w.Body.Len() > request.MaxBytes {
		outcome.Err = host.ErrTooLarge
	} else if w.Code/100 == 2 {
		outcome.Body, outcome.SHA256 = host.Bytes(w.Body.Bytes()), sha256.Sum256(w.Body.Bytes())
	}
	t.ended = append(t.ended, outcome)
}

func (t *task) Get(id int, key string) {
	value, err := t.Load(key, 0)
	t.ended = append(t.ended, host.Outcome{ID: id, Body: value, Err: err})
}

func (t *task) Put(id int, key string, value host.Blob) {
	t.ended = append(t.ended, host.Outcome{ID: id, Err: t.platform.KV.Put(key, value.Bytes())})
}

func (t *task) Delete(id int, key string) {
	t.ended = append(t.ended, host.Outcome{ID: id, Err: t.platform.KV.Delete(key)})
}

func (t *task) Ended() (host.Outcome, bool) {
	if len(t.ended) == 0 {
		return host.Outcome{}, false
	}
	outcome := t.ended[0]
	t.ended = t.ended[1:]
	return outcome, true
}

type noMemory struct{}

func (noMemory) Recall(string) host.Blob                                       { return nil }
func (noMemory) Remember(_ string, _ time.Duration, value host.Blob) host.Blob { return value }
func (noMemory) Forget(string)                                                 {}
func (noMemory) RepeatAnswer(time.Duration)                                    {}
func (noMemory) Usage() host.MemoryUsage                                       { return host.MemoryUsage{} }
