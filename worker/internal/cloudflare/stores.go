//go:build js && wasm

package cloudflare

import (
	"time"

	"github.com/channelbar/channelbar/internal/host"
)

func (t *task) Load(key string, keep time.Duration) (host.Blob, error) {
	if keep > 0 {
		if value := t.Memory().Recall(key); value != nil {
			return value, nil
		}
	}
	handle, err := t.await("load", key, keep)
	if err != nil {
		return nil, err
	}
	return t.blobAt(handle), nil
}

type memory struct{ *task }

func (m memory) Recall(key string) host.Blob { return m.blobAt(m.call("recall", key)) }
func (m memory) Forget(key string)           { m.call("forget", key) }

func (m memory) Remember(key string, keep time.Duration, value host.Blob) host.Blob {
	m.gather(value)
	return m.blobAt(m.call("remember", key, keep))
}

func (m memory) RepeatAnswer(keep time.Duration) { m.call("repeatFor", keep) }

func (m memory) Usage() (usage host.MemoryUsage) {
	m.decode(m.call("memory"), &usage)
	return usage
}

type storage struct{ *task }

func (s storage) Get(key string) host.Blob { return s.blobAt(s.call("getRow", key)) }
func (s storage) Delete(key string)        { s.call("deleteRow", key) }
func (s storage) SetAlarm(at time.Time)    { s.call("setAlarm", int(at.UnixMilli())) }

func (s storage) Put(key string, value host.Blob) {
	s.gather(value)
	s.call("putRow", key)
}

func (s storage) Keys(prefix string) (keys []string) {
	s.decode(s.call("rowKeys", prefix), &keys)
	return keys
}

func (s storage) Wipe() error {
	_, err := s.await("wipe")
	return err
}
