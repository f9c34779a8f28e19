//go:build js && wasm

package cloudflare

import (
	"runtime"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	uploadPool = 4 << 20
	// freeUpload is a body that is read whatever others hold.
	freeUpload = 64 << 10
	// lightFile is worked on beside others. A posted file can take 200 times its size in Go's memory.
	lightFile = 16 << 10
	// collectBefore is a file that should use the memory of the one before it, since wasm memory never shrinks.
	collectBefore = 128 << 10
	// uploadEnded is what readRequest gives in place of the bytes so far.
	uploadEnded = -1
)

// upload is a request's body.
type upload struct {
	task *task
	// declared is its Content-Length, or 0.
	declared int
	// heavy says that the request runs where posted files are worked on.
	heavy bool
	ended bool
}

func (u *upload) RequestBody(limit int) (blob.Blob, error) {
	t := u.task
	if u.declared > limit {
		return nil, platform.ErrTooLarge
	}
	defer t.isolate.uploads.release(t)
	if err := u.read(limit); err != nil {
		return nil, err
	}
	body := requestBody(t.id).blob(t)
	if body.Len() > limit {
		return nil, platform.ErrTooLarge
	}
	if u.heavy && body.Len() > lightFile {
		t.isolate.heavyWork.hold(t, 1)
		t.clientTime = 0
		if body.Len() > collectBefore {
			runtime.GC()
		}
	}
	return body, nil
}

func (u *upload) read(limit int) error {
	for !u.ended {
		length, tooSlow, err := u.task.awaitClient(readRequest)
		switch {
		case err != nil:
			return err
		case length == uploadEnded:
			u.ended = true
		case length > limit:
			return platform.ErrTooLarge
		case tooSlow:
			return platform.ErrTooSlow
		case length > freeUpload:
			u.task.isolate.uploads.hold(u.task, length)
		}
	}
	return nil
}
