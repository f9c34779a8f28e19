package stored

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/summary"
)

// Copy writes at most so many of a body's first bytes. A compressed one is never whole in memory,
// where it may be a thousand times larger.
func Copy(w io.Writer, body snapshot.Extent, store snapshot.Getter, most int) error {
	const small = 256 << 10
	if body.Packed == 0 || body.Length <= min(most, small) {
		body.Length = min(body.Length, most)
		return body.Copy(w, store)
	}
	packed, err := body.LoadStored(store)
	if err != nil {
		return err
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return wire.ErrDamaged
	}
	_, err = io.CopyN(w, text, int64(min(body.Length, most)))
	return err
}

// Start is the load function for Open that reads from a store.
func Start(store snapshot.Getter) func(*snapshot.File) ([]byte, error) {
	return func(file *snapshot.File) ([]byte, error) {
		start := bytes.NewBuffer(make([]byte, 0, min(file.Body.Length, summary.MaxRead)))
		err := Copy(start, file.Body, store, summary.MaxRead)
		return start.Bytes(), err
	}
}
