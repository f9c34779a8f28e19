//go:build js && wasm

package cloudflare

import (
	"errors"
	"runtime"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/worker/host"
)

// task is the host.Host of one request.
type task struct {
	js      js.Value
	id      int
	resumed chan outcome
}

type outcome struct{ value, err js.Value }

func newTask(value js.Value) *task {
	return &task{js: value, id: value.Get("id").Int(), resumed: make(chan outcome, 1)}
}

// await runs an asynchronous method of the task, and parks the goroutine until JavaScript has its result.
func (t *task) await(methodAndArguments ...any) (js.Value, error) {
	t.js.Call("begin", methodAndArguments...)
	result, alive := <-t.resumed
	if !alive {
		runtime.Goexit()
	}
	if !result.err.IsUndefined() {
		return js.Undefined(), errors.New(result.err.String())
	}
	return result.value, nil
}

func (t *task) Place() host.Place     { return host.Place(t.js.Get("placeName").String()) }
func (t *task) Now() time.Time        { return time.Now().UTC() }
func (t *task) ObjectNumber() int     { return t.js.Get("objectNumber").Int() }
func (t *task) Memory() host.Memory   { return memory{t} }
func (t *task) Jobs() host.Jobs       { return jobs{t} }
func (t *task) Storage() host.Storage { return storage{t} }
func (t *task) Notify()               { t.js.Call("notify") }

func (t *task) Forward(to host.Object) { t.js.Call("forward", string(to.Place), to.Name) }

func (t *task) Wait(duration time.Duration) { _, _ = t.await("wait", duration.Milliseconds()) }

func (t *task) RequestBody(limit int) (host.Blob, error) {
	handle, err := t.await("readRequest", limit)
	if err != nil {
		return nil, err
	}
	if body := t.blobOf(handle); body != nil && body.Len() <= limit {
		return body, nil
	}
	return nil, host.ErrTooLarge
}

func (t *task) Call(to host.Object, path string, body []byte) (int, []byte, error) {
	t.gather(host.Bytes(body))
	result, err := t.await("call", string(to.Place), to.Name, path)
	if err != nil {
		return 0, nil, err
	}
	return result.Index(0).Int(), host.Take(t.blobOf(result.Index(1))), nil
}

// Allow lets a request through when the limiter itself fails.
func (t *task) Allow(limiter host.Limiter, key string) bool {
	allowed, err := t.await("allow", string(limiter), key)
	return err != nil || allowed.Bool()
}

func (t *task) SendMail(from, to string, message []byte) error {
	t.gather(host.Bytes(message))
	_, err := t.await("sendMail", from, to)
	return err
}
