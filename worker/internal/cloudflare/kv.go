//go:build js && wasm

package cloudflare

import (
	"fmt"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// keepPack is how long a pack stays in memory, unless the room is needed. KV has no range reads.
	keepPack = 10 * time.Minute
	// maxValue is the most that KV holds under one key.
	maxValue = 25 << 20
)

// kv is the platform's Blobs and Cache.
type kv struct{ *task }

func (k kv) Load(key string, keep time.Duration) (blob.Blob, error) {
	if keep > 0 {
		if value := k.Recall(key); value != nil {
			return value, nil
		}
	}
	return load(k.id, key, milliseconds(keep)).await(k.task)
}

func (k kv) Range(key string, offset, length int) (blob.Blob, error) {
	if length == platform.ToEnd {
		length = maxValue
	}
	if length > snapshot.PackSize {
		if found, err := open(k.id, key).await(k.task); err != nil || found == 0 {
			return nil, err
		}
		return unread{kv: k, key: key, offset: offset, length: length}, nil
	}
	value, err := k.Load(key, keepPack)
	if value == nil {
		return nil, err
	}
	if offset+length > value.Len() {
		value.Release()
		return nil, platform.ErrShort
	}
	return value.Narrow(offset, offset+length), nil
}

func (k kv) Recall(key string) blob.Blob { return recall(k.id, key).blob(k.task) }
func (k kv) Forget(key string)           { forget(k.id, key).must(k.task) }

func (k kv) Remember(key string, keep time.Duration, value blob.Blob) blob.Blob {
	k.gather(value)
	return remember(k.id, key, milliseconds(keep)).blob(k.task)
}

// unread is a part of a KV value that is known to exist. Written to an answer, it is streamed.
type unread struct {
	kv             kv
	key            string
	offset, length int
}

func (u unread) Len() int                      { return u.length }
func (u unread) Bytes() []byte                 { return u.AppendTo(nil) }
func (u unread) Narrow(from, to int) blob.Blob { return u.Slice(from, to) }
func (u unread) Release()                      {}

func (u unread) Slice(from, to int) blob.Blob {
	return unread{kv: u.kv, key: u.key, offset: u.offset + from, length: to - from}
}

func (u unread) AppendTo(buffer []byte) []byte {
	value, err := u.kv.Load(u.key, 0)
	if value == nil {
		panic(fmt.Sprintf("a stored value could not be read: %v", err))
	}
	defer value.Release()
	return value.Slice(u.offset, u.offset+u.length).AppendTo(buffer)
}
