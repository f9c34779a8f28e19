//go:build js && wasm

package cloudflare

import (
	"net/http"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

// streamBytes is the size past which an answer is streamed, and the size of each piece.
const streamBytes = 256 << 10

// responseWriter leaves the status to syumai/workers, and hands the headers and the body to the task. The library
// would make two js.Values for each header, and die of one that JavaScript refuses.
type responseWriter struct {
	http.ResponseWriter
	upload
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
		return len(data), w.WriteBlob(blob.Bytes(data))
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

func (w *responseWriter) WriteBlob(part blob.Blob) error {
	w.handOver()
	if value, ok := part.(unread); ok {
		return w.pipe(value)
	}
	w.makeRoom()
	w.add(part)
	return w.err
}

func (w *responseWriter) handOver() {
	w.add(blob.Bytes(w.buffer))
	w.buffer = w.buffer[:0]
}

func (w *responseWriter) add(part blob.Blob) {
	if part.Len() == 0 || w.headOnly || w.err != nil {
		return
	}
	w.task.gather(part)
	write(w.task.id).must(w.task)
	w.unsent += part.Len()
}

// makeRoom waits for the client once enough is unsent. It comes before a write and not after, so that an answer
// of one piece is never streamed, whatever its size.
func (w *responseWriter) makeRoom() {
	if w.unsent >= streamBytes && w.err == nil {
		w.flush()
	}
}

func (w *responseWriter) pipe(value unread) error {
	if w.headOnly || w.err != nil {
		return w.err
	}
	if w.flush(); w.err == nil {
		w.err = pipe(w.task.id, value.key, int32(value.offset), int32(value.length)).await(w.task)
	}
	return w.err
}

func (w *responseWriter) flush() {
	if !w.streaming {
		length, err := strconv.Atoi(w.Header().Get("Content-Length"))
		if err != nil {
			length = -1
		}
		startStream(w.task.id, float64(length)).must(w.task)
		w.sendHead()
		w.streaming = true
	}
	for sent := 0; sent == 0 && w.err == nil; {
		var tooSlow bool
		if sent, tooSlow, w.err = w.task.awaitClient(flush); tooSlow {
			w.err = platform.ErrTooSlow
		}
	}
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
	setHeaders(w.task.id, lines.String()).must(w.task)
	library := w.ResponseWriter.(interface {
		WriteRawJSBody(js.Value)
		Ready()
	})
	library.WriteRawJSBody(js.Null())
	library.Ready()
}
