package snapshot

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Extent is a run of bytes in a stored value. An empty one has no key.
type Extent struct {
	Key    string
	Offset int
	// Length is the size of the bytes once decoded.
	Length int
	// Packed, unless zero, says that they are stored as a gzip member of that size.
	Packed int
}

// Stored is how many bytes of the value the extent takes up.
func (e Extent) Stored() int {
	if e.Packed != 0 {
		return e.Packed
	}
	return e.Length
}

// Load returns the bytes. They may be a part of the store's value.
func (e Extent) Load(store Getter) ([]byte, error) { return e.LoadInto(nil, store) }

// LoadInto is Load for a caller with a buffer to spare, which the result may be in.
func (e Extent) LoadInto(buffer []byte, store Getter) ([]byte, error) {
	stored, err := e.LoadStored(store)
	if err != nil {
		return nil, err
	}
	return e.decode(buffer, stored)
}

// LoadStored returns the bytes as they are stored, for Decode or to be sent as they are.
func (e Extent) LoadStored(store Getter) ([]byte, error) {
	size := e.Stored()
	if size == 0 {
		return nil, nil
	}
	if ranges, ok := store.(RangeGetter); ok {
		return ranges.GetRange(e.Key, e.Offset, size)
	}
	value, err := store.Get(e.Key)
	if err != nil {
		return nil, err
	}
	if e.Offset > len(value) || size > len(value)-e.Offset {
		return nil, wire.ErrDamaged
	}
	return value[e.Offset:][:size:size], nil
}

// Copy writes what Load returns. From a RangeGetter, a large file is never whole in memory.
func (e Extent) Copy(w io.Writer, store Getter) error {
	step := e.Length
	if _, ok := store.(RangeGetter); ok && e.Packed == 0 {
		step = PackSize
	}
	for done := 0; done < e.Length; done += step {
		part, err := Extent{e.Key, e.Offset + done, min(step, e.Length-done), e.Packed}.Load(store)
		if err == nil {
			_, err = w.Write(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	gzipWriters = sync.Pool{New: func() any {
		// Level 6 would save another 3% of a page's size, in more than twice the time.
		w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
		return w
	}}
)

// Decode turns what LoadStored returns into what Load does.
func (e Extent) Decode(stored []byte) ([]byte, error) { return e.decode(nil, stored) }

func (e Extent) decode(buffer, stored []byte) ([]byte, error) {
	if e.Packed == 0 {
		return stored, nil
	}
	const deflatesBestRatio = 1032
	r := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(r)
	if e.Length/deflatesBestRatio > len(stored) || r.Reset(bytes.NewBuffer(stored)) != nil {
		return nil, wire.ErrDamaged
	}
	body := bytes.NewBuffer(slices.Grow(buffer[:0], e.Length+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r, int64(e.Length)+1)); err != nil || body.Len() != e.Length {
		return nil, wire.ErrDamaged
	}
	return body.Bytes(), nil
}

// Compress gives a body as it is best stored, for Writer.AddBody, or nil if that is as it is. It
// may be called from several goroutines.
func Compress(contentType string, body []byte) []byte {
	if !isText(contentType) {
		return nil
	}
	return compress(body)
}

func compress(body []byte) []byte {
	// A range of a compressed body can be served only by decoding all of it.
	const smallest, largest = 256, 20 << 20
	if len(body) < smallest || len(body) > largest {
		return nil
	}
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	packed := bytes.NewBuffer(make([]byte, 0, len(body)/4+smallest))
	w.Reset(packed)
	_, _ = w.Write(body) // A buffer takes everything.
	_ = w.Close()
	if packed.Len() > len(body)-len(body)/10 {
		return nil
	}
	return packed.Bytes()
}

func isText(contentType string) bool {
	name := mediaType(contentType)
	return strings.HasPrefix(name, "text/") ||
		strings.HasSuffix(name, "xml") || strings.HasSuffix(name, "json") || strings.HasSuffix(name, "script")
}

func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}
