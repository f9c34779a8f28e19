package serve

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

// longRange is a part that stays in its file until it is needed.
const longRange = 256 << 10

// blobs implements platform.Blobs. It keeps the turn, as reading a local file is no wait.
type blobs struct{ work *work }

func (b blobs) Load(key string, keep time.Duration) (blob.Blob, error) {
	host := b.work.host
	kept, forgotten := host.cache.recall(key)
	if kept != nil {
		return kept, nil
	}
	value, err := host.folder.Values.Get(key)
	if err != nil {
		return nil, unlessMissing(err)
	}
	host.cache.keepUnlessForgotten(key, keep, value, forgotten)
	return blob.Bytes(value), nil
}

func unlessMissing(err error) error {
	if errors.Is(err, snapshot.ErrMissing) {
		return nil
	}
	return err
}

func (b blobs) Range(key string, offset, length int) (blob.Blob, error) {
	file, err := b.work.host.folder.Values.Open(key)
	if err != nil {
		return nil, unlessMissing(err)
	}
	part := filePart{file: file, offset: offset, length: length, owns: true}
	if length != platform.ToEnd && length < longRange {
		defer part.Release()
		value, err := part.read(nil)
		if err != nil {
			return nil, err
		}
		return blob.Bytes(value), nil
	}
	b.work.atEnd = append(b.work.atEnd, part.Release)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	rest := int(info.Size()) - offset
	if length == platform.ToEnd {
		part.length = max(rest, 0)
	}
	if part.length > rest {
		return nil, platform.ErrShort
	}
	return part, nil
}

// filePart is a blob in an open file.
type filePart struct {
	file           *os.File
	offset, length int
	owns           bool
}

func (p filePart) read(buffer []byte) ([]byte, error) {
	grown := slices.Grow(buffer, p.length)[:len(buffer)+p.length]
	_, err := p.file.ReadAt(grown[len(buffer):], int64(p.offset))
	if errors.Is(err, io.EOF) {
		err = platform.ErrShort
	}
	return grown, err
}

func (p filePart) Len() int { return p.length }

func (p filePart) Bytes() []byte { return p.AppendTo(nil) }

func (p filePart) AppendTo(buffer []byte) []byte {
	buffer, err := p.read(buffer)
	if err != nil {
		panic(err)
	}
	return buffer
}

func (p filePart) Slice(from, to int) blob.Blob {
	return filePart{file: p.file, offset: p.offset + from, length: to - from}
}

func (p filePart) Narrow(from, to int) blob.Blob {
	return filePart{file: p.file, offset: p.offset + from, length: to - from, owns: p.owns}
}

func (p filePart) Release() {
	if p.owns {
		_ = p.file.Close()
	}
}
