//go:build js && wasm

package cloudflare

import (
	"net/http"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/internal/host"
)

// streamBytes is the size past which an answer is streamed, and the size of each piece.
const streamBytes = 256 << 10

// responseWriter leaves the status to syumai/workers, and hands the headers and the body to the task. The library
// would make two js.Values for each header, and die of one that JavaScript refuses.
type responseWriter struct {
	http.ResponseWriter
	task   *task
	header http.Header
	// buffer is what Write has collected, and unsent counts what the task holds.
	buffer    []byte
	unsent    int
	headOnly  bool
	streaming bool
	err       error
}

func (w *responseWriter) Header() http.Header { return w.header }

func (w *responseWriter) Write(data []byte) (int, error) {
	if len(data) >= streamBytes {
		return len(data), w.WriteBlob(host.Bytes(data))
	}
	if len(w.buffer) >= streamBytes {
		w.handOver()
	}
	w.makeRoom()
	if w.err != nil {
		return 0, w.err
	}
	w.buffer = append(w.buffer, data...)
	return len(data), nil
}

func (w *responseWriter) WriteBlob(blob host.Blob) error {
	w.handOver()
	if value, ok := blob.(opened); ok {
		return w.pipe(value)
	}
	w.makeRoom()
	w.add(blob)
	return w.err
}

func (w *responseWriter) handOver() {
	w.add(host.Bytes(w.buffer))
	w.buffer = w.buffer[:0]
}

func (w *responseWriter) add(blob host.Blob) {
	if blob.Len() == 0 || w.headOnly || w.err != nil {
		return
	}
	w.task.gather(blob)
	w.task.call("write")
	w.unsent += blob.Len()
}

// makeRoom waits for the client once enough is unsent. It comes before a write and not after, so that an answer
// of one piece is never streamed, whatever its size.
func (w *responseWriter) makeRoom() {
	if w.unsent >= streamBytes && w.err == nil {
		w.flush()
	}
}

func (w *responseWriter) pipe(value opened) error {
	if w.headOnly || w.err != nil {
		return w.err
	}
	if w.flush(); w.err == nil {
		_, w.err = w.task.await("pipe", value.key, value.offset, value.length)
	}
	return w.err
}

func (w *responseWriter) flush() {
	if !w.streaming {
		length, err := strconv.Atoi(w.Header().Get("Content-Length"))
		if err != nil {
			length = -1
		}
		w.task.call("startStream", length)
		w.sendHead()
		w.streaming = true
	}
	_, w.err = w.task.await("flush")
	w.unsent = 0
}

func (w *responseWriter) end() error {
	w.handOver()
	if w.streaming && w.err == nil {
		w.flush()
	}
	return w.err
}

func (w *responseWriter) sendHead() {
	if w.streaming {
		return
	}
	var lines strings.Builder
	lines.Grow(1 << 10)
	for name, values := range w.header {
		for _, value := range values {
			// ContainsAny would take several times as long over a content security policy.
			if !strings.Contains(value, "\x00") && !strings.Contains(value, "\r") && !strings.Contains(value, "\n") {
				for _, part := range [...]string{name, ": ", value, "\n"} {
					lines.WriteString(part)
				}
			}
		}
	}
	w.task.call("setHeaders", lines.String())
	library := w.ResponseWriter.(interface {
		WriteRawJSBody(js.Value)
		Ready()
	})
	library.WriteRawJSBody(js.Null())
	library.Ready()
}
