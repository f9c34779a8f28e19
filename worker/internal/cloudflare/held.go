//go:build js && wasm

package cloudflare

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/channelbar/channelbar/internal/blob"
)

// held is bytes that a task holds in JavaScript.
type held struct {
	task, handle, offset, length int32
	// whole is the blob that this one is a slice of.
	whole    *held
	released bool
}

// blobAt takes a handle, which is negative for no blob.
func (t *task) blobAt(handle int) blob.Blob {
	if handle < 0 {
		return nil
	}
	return &held{task: t.id, handle: int32(handle), length: int32(blobLength(t.id, int32(handle)))}
}

func (b *held) Len() int { return int(b.length) }

func (b *held) Bytes() []byte {
	if b.length > largeCopy {
		runtime.GC()
	}
	return b.AppendTo(make([]byte, 0, b.length))
}

func (b *held) AppendTo(buffer []byte) []byte {
	b.mustBeHeld()
	start := len(buffer)
	buffer = slices.Grow(buffer, b.Len())[:start+b.Len()]
	copyBlob(b.task, b.handle, b.offset, memoryOf(buffer[start:]))
	return buffer
}

func (b *held) Slice(from, to int) blob.Blob {
	if from < 0 || to < from || to > b.Len() {
		panic("slice bounds out of range of the blob")
	}
	return &held{task: b.task, handle: b.handle, offset: b.offset + int32(from), length: int32(to - from), whole: cmp.Or(b.whole, b)}
}

func (b *held) Narrow(from, to int) blob.Blob {
	part := b.Slice(from, to).(*held)
	part.whole = b.whole
	return part
}

func (b *held) Release() {
	if b.whole == nil {
		b.released = true
		releaseBlob(b.task, b.handle)
	}
}

// mustBeHeld spares asking JavaScript whether each copy has failed.
func (b *held) mustBeHeld() {
	if cmp.Or(b.whole, b).released {
		panic("a blob was used after its release")
	}
}

// gather readies the bytes that the next call of the task will take.
func (t *task) gather(part blob.Blob) {
	if b, ok := part.(*held); ok {
		b.mustBeHeld()
		gatherBlob(b.task, b.handle, b.offset, b.length)
	} else if data := part.Bytes(); len(data) > 0 {
		gatherMemory(t.id, memoryOf(data))
	}
}
