package platformtest

import (
	"crypto/sha256"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/internal/platform"
)

// jobs end as they start.
type jobs struct {
	*work
	ended []driver.Outcome
}

func (w *work) Open(crawl.Config) platform.Jobs { return &jobs{work: w} }

func (j *jobs) Close() {}

func (j *jobs) Download(id int, fetch crawl.Fetch) {
	j.fetches++
	j.platform.MostFetches = max(j.platform.MostFetches, j.fetches)
	outcome := driver.Outcome{ID: id}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			outcome.Err = cause
		default:
			panic(cause)
		}
		j.ended = append(j.ended, outcome)
	}()
	r := httptest.NewRequest(http.MethodGet, fetch.URL, nil)
	for name, value := range fetch.Header.All() {
		r.Header.Add(name, value)
	}
	w := httptest.NewRecorder()
	j.platform.Web.ServeHTTP(w, r)
	outcome.Result.Status = w.Code
	for name, values := range w.Header() {
		for _, value := range values {
			outcome.Result.Header = outcome.Result.Header.With(name, value)
		}
	}
	if w.Body.Len() > fetch.MaxBytes {
		outcome.Err = driver.ErrTooLarge
	} else if w.Code/100 == 2 {
		outcome.Body, outcome.Result.SHA256 = blob.Bytes(w.Body.Bytes()), sha256.Sum256(w.Body.Bytes())
	}
}

func (j *jobs) Get(id int, key string) {
	value, err := j.Load(key, 0)
	j.ended = append(j.ended, driver.Outcome{ID: id, Body: value, Err: err})
}

func (j *jobs) Put(id int, key string, value blob.Blob) {
	j.countOperation()
	j.ended = append(j.ended, driver.Outcome{ID: id, Err: j.platform.KV.Put(key, value.Bytes())})
}

func (j *jobs) Delete(id int, key string) {
	j.countOperation()
	j.ended = append(j.ended, driver.Outcome{ID: id, Err: j.platform.KV.Delete(key)})
}

func (j *jobs) Ended() (driver.Outcome, bool) {
	if len(j.ended) == 0 {
		return driver.Outcome{}, false
	}
	outcome := j.ended[0]
	j.ended = j.ended[1:]
	return outcome, true
}

func (j *jobs) Wait(duration time.Duration) {
	if len(j.ended) == 0 {
		j.platform.wait(duration)
	}
}

func (p *Platform) wait(duration time.Duration) {
	if duration < 0 {
		panic("waiting for ever, with no job running")
	}
	if end := p.Now.Add(duration); !p.runNextAlarm(end) {
		p.moveTo(end)
	}
}
