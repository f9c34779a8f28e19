package serve

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// A body of more than smallBody goes to a file as it comes, so that a stalled upload holds no memory. Such bodies
	// are then worked on largeBodiesBytes at a time.
	smallBody        = 64 << 10
	largeBodiesBytes = 16 << 20
	// A client has pieceTimeout to take each piece of an answer.
	piece        = 256 << 10
	pieceTimeout = 2 * time.Minute
)

// serveRequest has the application answer.
func (h *host) serveRequest(w http.ResponseWriter, r *http.Request) {
	err := h.do(h.ctx, func(work *work) {
		h.app.Serve(&exchange{ResponseWriter: w, request: r, work: work}, r, &work.env)
	})
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}

// exchange implements platform.Exchange.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	work    *work

	body    []byte
	bodyErr error
}

func (x *exchange) Write(data []byte) (written int, err error) {
	x.work.outOfTurn(func() { written, err = patientWriter{x.ResponseWriter}.Write(data) })
	return written, err
}

func (x *exchange) WriteBlob(value blob.Blob) (err error) {
	part, inFile := value.(filePart)
	if !inFile {
		_, err = x.Write(value.Bytes())
		return err
	}
	x.work.outOfTurn(func() {
		_, err = io.CopyN(patientWriter{x.ResponseWriter}, io.NewSectionReader(part.file, int64(part.offset), int64(part.length)), int64(part.length))
	})
	return err
}

// patientWriter gives a slow client all the time that it needs, and drops one that has stopped.
type patientWriter struct{ http.ResponseWriter }

func (w patientWriter) Write(data []byte) (written int, err error) {
	for chunk := range slices.Chunk(data, piece) {
		_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(pieceTimeout))
		count, err := w.ResponseWriter.Write(chunk)
		if written += count; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (x *exchange) RequestBody(limit int) (blob.Blob, error) {
	if x.body == nil && x.bodyErr == nil {
		x.work.outOfTurn(func() { x.body, x.bodyErr = x.readBody(int64(limit)) })
	}
	if x.bodyErr != nil {
		return nil, x.bodyErr
	}
	if len(x.body) > limit {
		return nil, platform.ErrTooLarge
	}
	return blob.Bytes(x.body), nil
}

func (x *exchange) readBody(limit int64) (body []byte, err error) {
	if x.request.ContentLength > limit {
		return nil, platform.ErrTooLarge
	}
	control := http.NewResponseController(x.ResponseWriter)
	stop := context.AfterFunc(x.work.ctx, func() { _ = control.SetReadDeadline(time.Now()) })
	defer stop()

	source := io.LimitReader(x.request.Body, limit+1)
	if body, err = io.ReadAll(io.LimitReader(source, smallBody)); err == nil && len(body) == smallBody {
		body, err = x.readLargeBody(io.MultiReader(bytes.NewReader(body), source), limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, platform.ErrTooSlow
	}
	return body, err
}

func (x *exchange) readLargeBody(source io.Reader, limit int64) ([]byte, error) {
	host := x.work.host
	file, err := os.CreateTemp(host.folder.Scratch(), "")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := io.Copy(file, source)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, platform.ErrTooLarge
	}
	weight := min(size, largeBodiesBytes)
	if err := host.bodies.Acquire(x.work.ctx, weight); err != nil {
		return nil, err
	}
	x.work.atNextWait = func() { host.bodies.Release(weight) }
	return filePart{file: file, length: int(size)}.read(nil)
}
