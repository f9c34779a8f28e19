//go:build js && wasm

package cloudflare

import (
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"time"
	"unsafe"

	"github.com/channelbar/channelbar/internal/blob"
)

// task is one request or alarm, and the goroutine that serves it.
type task struct {
	id      int32
	isolate *isolate
	resumed chan float64
	// clientTime is how long it has waited for its client to send or to read.
	clientTime time.Duration
}

// Every call gives a number, which is NaN for an exception. Its type says what the number stands for, and whether
// the goroutine has to wait for it. A call that gives its result now panics if it throws.
type (
	doneNow     float64
	numberNow   float64
	bytesNow    float64
	doneLater   float64
	numberLater float64
	bytesLater  float64
)

// memory is bytes that JavaScript sees in place, for the length of a call.
type memory string

func memoryOf(data []byte) memory { return memory(unsafe.String(unsafe.SliceData(data), len(data))) }

func milliseconds(duration time.Duration) float64 { return float64(duration.Milliseconds()) }

func (r doneNow) must(t *task)            { t.must(float64(r)) }
func (r numberNow) must(t *task) int      { return t.must(float64(r)) }
func (r bytesNow) blob(t *task) blob.Blob { return t.blobAt(t.must(float64(r))) }
func (r bytesNow) bytes(t *task) []byte   { return blob.Take(r.blob(t)) }

func (r bytesNow) decode(t *task, into any) {
	if err := json.Unmarshal(r.bytes(t), into); err != nil {
		panic(err)
	}
}

func (r numberLater) await(t *task) (int, error) { return t.await(float64(r)) }

func (r doneLater) await(t *task) error {
	_, err := t.await(float64(r))
	return err
}

func (r bytesLater) await(t *task) (blob.Blob, error) {
	handle, err := t.await(float64(r))
	if err != nil {
		return nil, err
	}
	return t.blobAt(handle), nil
}

// await parks the goroutine until JavaScript has the result of a call that has been started.
func (t *task) await(started float64) (int, error) {
	if _, err := t.check(started); err != nil {
		return 0, err
	}
	result, alive := <-t.resumed
	if !alive {
		runtime.Goexit()
	}
	return t.check(result)
}

func (t *task) must(result float64) int {
	number, err := t.check(result)
	if err != nil {
		panic(err)
	}
	return number
}

func (t *task) check(result float64) (int, error) {
	if math.IsNaN(result) {
		return 0, errors.New(string(lastError(t.id).bytes(t)))
	}
	return int(result), nil
}

// Wait returns when a job ends, when the object is notified, or after the time unless that is negative.
func (t *task) Wait(duration time.Duration) { _ = wait(t.id, milliseconds(duration)).await(t) }
