//go:build js && wasm

package cloudflare

import (
	"fmt"

	"github.com/channelbar/channelbar/internal/host"
)

// opened is a part of a KV value that is known to exist, and has not been read.
type opened struct {
	task           *task
	key            string
	offset, length int
}

func (t *task) Open(key string, length int) (host.Blob, error) {
	found, err := t.await("open", key)
	if err != nil || found == 0 {
		return nil, err
	}
	return opened{task: t, key: key, length: length}, nil
}

func (o opened) Len() int                      { return o.length }
func (o opened) Bytes() []byte                 { return o.AppendTo(nil) }
func (o opened) Narrow(from, to int) host.Blob { return o.Slice(from, to) }
func (o opened) Release()                      {}

func (o opened) Slice(from, to int) host.Blob {
	return opened{task: o.task, key: o.key, offset: o.offset + from, length: to - from}
}

func (o opened) AppendTo(buffer []byte) []byte {
	value, err := o.task.Load(o.key, 0)
	if value == nil {
		panic(fmt.Sprintf("a stored value could not be read: %v", err))
	}
	defer value.Release()
	return value.Slice(o.offset, o.offset+o.length).AppendTo(buffer)
}
