package hosttest

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/worker/host"
)

// Values is a KV namespace that shows each write at once.
type Values map[string][]byte

// Get implements snapshot.Store.
func (v Values) Get(key string) ([]byte, error) {
	if value, found := v[key]; found {
		return value, nil
	}
	return nil, snapshot.ErrMissing
}

// Put implements snapshot.Store.
func (v Values) Put(key string, value []byte) error {
	v[key] = bytes.Clone(value)
	return nil
}

// Delete implements snapshot.Store.
func (v Values) Delete(key string) error {
	delete(v, key)
	return nil
}

type object struct {
	platform *Platform
	name     host.Object
	number   int
	rows     map[string][]byte
	alarm    time.Time
	inAlarm  bool
}

func (o *object) Get(key string) host.Blob {
	if value, found := o.rows[key]; found {
		return host.Bytes(value)
	}
	return nil
}

func (o *object) Put(key string, parts ...host.Blob) {
	value := []byte{}
	for _, part := range parts {
		value = part.AppendTo(value)
	}
	if len(value) > host.MaxRowBytes {
		panic("the row is too large: " + key)
	}
	o.platform.RowsWritten++
	o.rows[key] = value
}

func (o *object) Delete(key string) {
	if _, found := o.rows[key]; found {
		o.platform.RowsWritten++
		delete(o.rows, key)
	}
}

func (o *object) Keys(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.rows)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

func (o *object) SetAlarm(at time.Time) {
	o.platform.RowsWritten++
	o.alarm = at
}

func (o *object) Wipe() error {
	clear(o.rows)
	o.alarm = time.Time{}
	return nil
}
