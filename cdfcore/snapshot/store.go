// Package snapshot lays a finished crawl out in a key-value store, and reads it back.
//
// A channel has one mutable value, its [Head], which names the current and the previous
// [Snapshot]. Everything else is written once under a key that is never used again: packs of
// bodies and response headers, the shards of an index, the manifest, the channel's model and the
// list of earlier snapshots, which [Snapshot.History] reads.
//
// To read, call [ReadHead] and then [Head.Read]. A [Writer] produces the writes, reads and deletes
// that publish a snapshot and clean up after it; package crawl drives one.
package snapshot

import (
	"errors"
	"io"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Version is the version of the head, the index and the list of snapshots. Version 1 is read too.
const Version = 2

var (
	// ErrMissing reports a key that the store does not have, or does not show yet.
	ErrMissing = errors.New("the store has no such value")
	// ErrNewer reports data in a format that this program is too old to read.
	ErrNewer = wire.ErrNewer
)

// Getter is the reading half of a Store. An absent key gives ErrMissing. Any other error reaches
// the caller unchanged, so a host that cannot block may answer "load this key and run me again".
// Nothing here changes a value that it was given.
type Getter interface {
	Get(key string) ([]byte, error)
}

// RangeGetter is a Getter that can load a part of a value, which spares loading a whole pack for
// one body. A range that passes the value's end is an error.
type RangeGetter interface {
	Getter
	GetRange(key string, offset, length int) ([]byte, error)
}

// Opener is a Getter that can give a value as a stream.
type Opener interface {
	Getter
	Open(key string) (io.ReadCloser, error)
}

// GetterFunc makes a function a Getter.
type GetterFunc func(key string) ([]byte, error)

// Get calls f.
func (f GetterFunc) Get(key string) ([]byte, error) { return f(key) }

// Store is a key-value store. Keys are short, and made of lower-case ASCII letters, digits, "-"
// and "/", apart from the channel's id. Put replaces a value whole or not at all, and does not keep
// the slice. Deleting an absent key is no error.
type Store interface {
	Getter
	Put(key string, value []byte) error
	Delete(key string) error
}

// OpKind says what an Op does.
type OpKind uint8

// The kinds of Op.
const (
	OpPut OpKind = iota
	OpGet
	OpDelete
)

// Op is one call on the store of snapshots, for a host to make.
type Op struct {
	ID   int
	Kind OpKind
	Key  string
	// Value is what to put. It must not be changed, nor used once the call has been answered.
	Value []byte
	// Held, unless zero, is the ID of the fetch whose body the host kept: that is the value to put.
	// The host lets go of the body once it has made the call, whatever came of it.
	Held int
}

// Apply makes the call, for a host whose store blocks and which holds no bodies back.
func (op Op) Apply(store Store) (value []byte, err error) {
	switch op.Kind {
	case OpGet:
		return store.Get(op.Key)
	case OpDelete:
		return nil, store.Delete(op.Key)
	default:
		return nil, store.Put(op.Key, op.Value)
	}
}

// DecodeVersioned decodes a JSON object whose "version" must be the known one or an earlier one.
func DecodeVersioned(data []byte, known int, into any) error {
	return wire.DecodeVersioned(data, known, into)
}
