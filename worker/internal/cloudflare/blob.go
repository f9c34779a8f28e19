//go:build js && wasm

package cloudflare

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/channelbar/channelbar/internal/host"
)

//go:wasmimport channelbar gatherMemory
//go:noescape
func gatherMemory(task int32, from unsafe.Pointer, length int32)

//go:wasmimport channelbar gatherBlob
func gatherBlob(task, handle, offset, length int32)

//go:wasmimport channelbar copyBlob
//go:noescape
func copyBlob(task, handle, offset int32, to unsafe.Pointer, length int32)

//go:wasmimport channelbar blobLength
func blobLength(task, handle int32) int32

//go:wasmimport channelbar releaseBlob
func releaseBlob(task, handle int32)

// blob is bytes that a task holds in JavaScript.
type blob struct {
	task, handle, offset, length int32
	// whole is the blob that this one is a slice of.
	whole    *blob
	released bool
}

// blobAt takes a handle, which is negative for no blob.
func (t *task) blobAt(handle int) host.Blob {
	if handle < 0 {
		return nil
	}
	return &blob{task: t.id, handle: int32(handle), length: blobLength(t.id, int32(handle))}
}

func (b *blob) Len() int      { return int(b.length) }
func (b *blob) Bytes() []byte { return b.AppendTo(make([]byte, 0, b.length)) }

func (b *blob) AppendTo(buffer []byte) []byte {
	b.mustBeHeld()
	start := len(buffer)
	buffer = slices.Grow(buffer, b.Len())[:start+b.Len()]
	copyBlob(b.task, b.handle, b.offset, unsafe.Pointer(unsafe.SliceData(buffer[start:])), b.length)
	return buffer
}

func (b *blob) Slice(from, to int) host.Blob {
	if from < 0 || to < from || to > b.Len() {
		panic("slice bounds out of range of the blob")
	}
	return &blob{task: b.task, handle: b.handle, offset: b.offset + int32(from), length: int32(to - from), whole: cmp.Or(b.whole, b)}
}

func (b *blob) Narrow(from, to int) host.Blob {
	part := b.Slice(from, to).(*blob)
	part.whole = b.whole
	return part
}

func (b *blob) Release() {
	if b.whole == nil {
		b.released = true
		releaseBlob(b.task, b.handle)
	}
}

// mustBeHeld fails one request, where an exception in an imported function would end the whole instance.
func (b *blob) mustBeHeld() {
	if cmp.Or(b.whole, b).released {
		panic("a blob was used after its release")
	}
}

// gather readies the bytes that the next call of the task will take.
func (t *task) gather(part host.Blob) {
	if held, ok := part.(*blob); ok {
		held.mustBeHeld()
		gatherBlob(held.task, held.handle, held.offset, held.length)
	} else if data := part.Bytes(); len(data) > 0 {
		gatherMemory(t.id, unsafe.Pointer(unsafe.SliceData(data)), int32(len(data)))
	}
}
