// Package blob names bytes that need not be in Go's memory, so that a body can pass from an origin to the store, or
// from the store to a client, without being copied.
package blob

// Blob is immutable bytes. It lasts until it is released or its request ends.
type Blob interface {
	Len() int
	// Bytes may copy. The caller must not change the result.
	Bytes() []byte
	// AppendTo copies the bytes into a buffer that the caller can use again.
	AppendTo(buffer []byte) []byte
	// Slice copies nothing, and lasts as long as the whole does.
	Slice(from, to int) Blob
	// Narrow is Slice for a caller who is done with the rest: releasing the result releases the whole.
	Narrow(from, to int) Blob
	// Release frees the bytes early. On a slice it does nothing.
	Release()
}

// Bytes is a Blob in Go's own memory.
type Bytes []byte

// Len implements Blob.
func (b Bytes) Len() int { return len(b) }

// Bytes implements Blob.
func (b Bytes) Bytes() []byte { return b }

// AppendTo implements Blob.
func (b Bytes) AppendTo(buffer []byte) []byte { return append(buffer, b...) }

// Slice implements Blob.
func (b Bytes) Slice(from, to int) Blob { return b[from:to] }

// Narrow implements Blob.
func (b Bytes) Narrow(from, to int) Blob { return b[from:to] }

// Release implements Blob.
func (Bytes) Release() {}

// Take gives a blob's bytes and releases it. A nil blob gives nil.
func Take(b Blob) []byte {
	if b == nil {
		return nil
	}
	defer b.Release()
	return b.Bytes()
}
