// Package wire reads and writes the varint-based records that indexes and checkpoints are made of.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"time"
)

// ErrDamaged reports data that ends early or holds an impossible value.
var ErrDamaged = errors.New("the stored data is damaged")

// Writer appends values to itself.
type Writer []byte

// Int appends a number that is not negative.
func (w *Writer) Int(n int) { *w = binary.AppendUvarint(*w, uint64(n)) }

// Bool appends a flag.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Text appends a string and its length.
func (w *Writer) Text(s string) {
	w.Int(len(s))
	*w = append(*w, s...)
}

// Bytes appends a slice and its length.
func (w *Writer) Bytes(b []byte) {
	w.Int(len(b))
	*w = append(*w, b...)
}

// Time appends a time, to the second.
func (w *Writer) Time(t time.Time) { *w = binary.AppendVarint(*w, t.Unix()) }

// Reader consumes what a Writer wrote. After a fault every read gives a zero value, so a caller
// checks Err once.
type Reader struct {
	data []byte
	err  error
}

// NewReader reads from data, which Bytes returns parts of.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err is ErrDamaged once a read has failed.
func (r *Reader) Err() error { return r.err }

// More reports whether anything is left.
func (r *Reader) More() bool { return len(r.data) > 0 }

// Fail marks the data as damaged.
func (r *Reader) Fail() { r.data, r.err = nil, ErrDamaged }

// Int reads a number.
func (r *Reader) Int() int {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || int(n) < 0 {
		r.Fail()
		return 0
	}
	r.data = r.data[size:]
	return int(n)
}

// Int32 reads a number that fits 31 bits.
func (r *Reader) Int32() int32 {
	n := r.Int()
	if n > math.MaxInt32 {
		r.Fail()
		return 0
	}
	return int32(n)
}

// Count reads the length of a list whose elements take at least a byte each.
func (r *Reader) Count() int {
	n := r.Int()
	if n > len(r.data) {
		r.Fail()
		return 0
	}
	return n
}

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Bytes reads a slice without copying it.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Time reads a time, in UTC.
func (r *Reader) Time() time.Time {
	seconds, size := binary.Varint(r.data)
	if size <= 0 {
		r.Fail()
		return time.Time{}
	}
	r.data = r.data[size:]
	return time.Unix(seconds, 0).UTC()
}
