package platformtest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

// work is one invocation: a request, a message or an alarm.
type work struct {
	platform            *Platform
	inside, forward     *partition
	fetches, operations int
}

func (p *Platform) begin(inside *partition) *work {
	if inside != nil {
		p.ObjectRequests++
	}
	return &work{platform: p, inside: inside}
}

func (w *work) env() *platform.Env {
	env := &platform.Env{
		Context: context.Background(), Now: func() time.Time { return w.platform.Now },
		Blobs: w, Cache: w, Fetcher: w, Mailer: w, Limiter: w, Site: w, Partitions: w,
		MemoryUsage: func() platform.MemoryUsage { return platform.MemoryUsage{} },
		Forwarded:   w.inside != nil, ShortOfTime: w.inside == nil,
	}
	if w.inside != nil {
		env.Partition = w.inside
	}
	return env
}

func (w *work) countOperation() {
	w.operations++
	w.platform.MostOperations = max(w.platform.MostOperations, w.operations)
}

func (w *work) Enter(name platform.Name) platform.Partition {
	w.forward = w.platform.partition(name)
	return nil
}

func (w *work) Ask(to platform.Name, message string, body []byte) ([]byte, error) {
	w.countOperation()
	return w.platform.Application.Receive(w.platform.begin(w.platform.partition(to)).env(), message, body), nil
}

func (w *work) Load(key string, keep time.Duration) (blob.Blob, error) {
	if value := w.Recall(key); value != nil && keep > 0 {
		return value, nil
	}
	w.countOperation()
	value, err := w.platform.KV.Get(key)
	switch {
	case errors.Is(err, snapshot.ErrMissing):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return w.Remember(key, keep, blob.Bytes(value)), nil
}

func (w *work) Range(key string, offset, length int) (blob.Blob, error) {
	value, err := w.Load(key, time.Minute)
	switch {
	case value == nil:
		return nil, err
	case length == platform.ToEnd:
		return value.Slice(offset, value.Len()), nil
	case offset+length > value.Len():
		return nil, platform.ErrShort
	}
	return value.Slice(offset, offset+length), nil
}

// cacheBytes is the worker's. When it is passed the cache starts afresh, which is no kinder than the worker.
const cacheBytes = 10 << 20

type cached struct {
	value   blob.Bytes
	expires time.Time
}

func (w *work) Recall(key string) blob.Blob {
	if entry, found := w.platform.cache[key]; found && entry.expires.After(w.platform.Now) {
		return entry.value
	}
	return nil
}

func (w *work) Remember(key string, keep time.Duration, value blob.Blob) blob.Blob {
	if keep <= 0 {
		return value
	}
	total := value.Len()
	for _, entry := range w.platform.cache {
		total += len(entry.value)
	}
	if total > cacheBytes {
		clear(w.platform.cache)
	}
	w.platform.cache[key] = cached{value.AppendTo([]byte{}), w.platform.Now.Add(keep)}
	return value
}

func (w *work) Forget(key string) { delete(w.platform.cache, key) }

func (w *work) Allow(limit platform.Limit, client string) bool {
	return w.platform.Allow == nil || w.platform.Allow(limit, client)
}

func (w *work) SendMail(from, to string, message []byte) error {
	w.platform.Mail = append(w.platform.Mail, Mail{from, to, message})
	return nil
}

func (w *work) Page(path string) (http.Header, []byte, error) {
	if text, found := w.platform.Pages[path]; found {
		return http.Header{"Content-Type": {"text/html; charset=utf-8"}}, []byte(text), nil
	}
	return nil, nil, nil
}

type exchange struct {
	*httptest.ResponseRecorder
	body []byte
}

func (x exchange) RequestBody(limit int) (blob.Blob, error) {
	if len(x.body) > limit {
		return nil, platform.ErrTooLarge
	}
	return blob.Bytes(x.body), nil
}

func (x exchange) WriteBlob(part blob.Blob) error {
	_, err := x.Write(part.Bytes())
	return err
}
