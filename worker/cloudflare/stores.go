//go:build js && wasm

package cloudflare

import (
	"time"

	"github.com/channelbar/channelbar/worker/host"
)

func (t *task) Load(key string, keep time.Duration) (host.Blob, error) {
	if keep > 0 {
		if value := t.Memory().Recall(key); value != nil {
			return value, nil
		}
	}
	handle, err := t.await("load", key, keep.Milliseconds())
	if err != nil {
		return nil, err
	}
	return t.blobOf(handle), nil
}

type memory struct{ *task }

func (m memory) Recall(key string) host.Blob { return m.blobOf(m.js.Call("recall", key)) }
func (m memory) Forget(key string)           { m.js.Call("forget", key) }

func (m memory) Remember(key string, keep time.Duration, value host.Blob) host.Blob {
	m.gather(value)
	return m.blobOf(m.js.Call("remember", key, keep.Milliseconds()))
}

func (m memory) RepeatAnswer(keep time.Duration) { m.js.Call("repeatFor", keep.Milliseconds()) }

func (m memory) Usage() host.MemoryUsage {
	sizes := m.js.Call("memory")
	size := func(index int) int64 { return int64(sizes.Index(index).Int()) }
	return host.MemoryUsage{Wasm: size(0), Buffered: size(1), Peak: size(2)}
}

type storage struct{ *task }

func (s storage) Get(key string) host.Blob { return s.blobOf(s.js.Call("getRow", key)) }
func (s storage) Delete(key string)        { s.js.Call("deleteRow", key) }
func (s storage) SetAlarm(at time.Time)    { s.js.Call("setAlarm", at.UnixMilli()) }

func (s storage) Put(key string, value host.Blob) {
	s.gather(value)
	s.js.Call("putRow", key)
}

func (s storage) Keys(prefix string) []string {
	list := s.js.Call("rowKeys", prefix)
	keys := make([]string, list.Length())
	for i := range keys {
		keys[i] = list.Index(i).String()
	}
	return keys
}

func (s storage) Wipe() error {
	_, err := s.await("wipe")
	return err
}
