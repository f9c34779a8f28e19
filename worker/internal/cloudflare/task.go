//go:build js && wasm

package cloudflare

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/channelbar/channelbar/internal/host"
)

// A task's methods are called through these and not through syscall/js, which makes a finalizer for every string
// and object that it passes: that was a seventh of the time of an update. Every result is a number.

//go:wasmimport channelbar pushText
//go:noescape
func pushText(text string)

//go:wasmimport channelbar pushNumber
func pushNumber(number float64)

//go:wasmimport channelbar invoke
//go:noescape
func invoke(task int32, method string) float64

// task is the host.Host of one request.
type task struct {
	id      int32
	resumed chan float64
}

// call runs a method of the task. It panics if that throws.
func (t *task) call(method string, arguments ...any) int {
	result, err := t.check(t.invoke(method, arguments))
	if err != nil {
		panic(fmt.Errorf("%s: %w", method, err))
	}
	return result
}

// await runs an asynchronous method, and parks the goroutine until JavaScript has its result.
func (t *task) await(method string, arguments ...any) (int, error) {
	if _, err := t.check(t.invoke(method, arguments)); err != nil {
		return 0, err
	}
	result, alive := <-t.resumed
	if !alive {
		runtime.Goexit()
	}
	return t.check(result)
}

func (t *task) invoke(method string, arguments []any) float64 {
	for _, argument := range arguments {
		switch value := argument.(type) {
		case string:
			pushText(value)
		case time.Duration:
			pushNumber(float64(value.Milliseconds()))
		default:
			pushNumber(float64(value.(int)))
		}
	}
	return invoke(t.id, method)
}

// check takes a result, which is NaN for an exception.
func (t *task) check(result float64) (int, error) {
	if math.IsNaN(result) {
		return 0, errors.New(string(t.bytesAt(t.call("lastError"))))
	}
	return int(result), nil
}

func (t *task) bytesAt(handle int) []byte { return host.Take(t.blobAt(handle)) }

// decode reads a result that is the handle of some JSON.
func (t *task) decode(handle int, into any) {
	if err := json.Unmarshal(t.bytesAt(handle), into); err != nil {
		panic(err)
	}
}

func (t *task) Place() host.Place     { return host.Place(t.bytesAt(t.call("placeName"))) }
func (t *task) Now() time.Time        { return time.Now().UTC() }
func (t *task) ObjectNumber() int     { return t.call("objectNumber") }
func (t *task) Memory() host.Memory   { return memory{t} }
func (t *task) Jobs() host.Jobs       { return jobs{t} }
func (t *task) Storage() host.Storage { return storage{t} }
func (t *task) Notify()               { t.call("notify") }

func (t *task) Forward(to host.Object) { t.call("forward", string(to.Place), to.Name) }

func (t *task) Wait(duration time.Duration) { _, _ = t.await("wait", duration) }

func (t *task) RequestBody(limit int) (host.Blob, error) {
	handle, err := t.await("readRequest", limit)
	if err != nil {
		return nil, err
	}
	if body := t.blobAt(handle); body != nil && body.Len() <= limit {
		return body, nil
	}
	return nil, host.ErrTooLarge
}

func (t *task) Call(to host.Object, path string, body []byte) (int, []byte, error) {
	t.gather(host.Bytes(body))
	handle, err := t.await("callObject", string(to.Place), to.Name, path)
	if err != nil {
		return 0, nil, err
	}
	return t.call("lastStatus"), t.bytesAt(handle), nil
}

// Allow lets a request through when the limiter itself fails.
func (t *task) Allow(limiter host.Limiter, key string) bool {
	allowed, err := t.await("allow", string(limiter), key)
	return err != nil || allowed != 0
}

func (t *task) SendMail(from, to string, message []byte) error {
	t.gather(host.Bytes(message))
	_, err := t.await("sendMail", from, to)
	return err
}
