package hosttest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/internal/host"
)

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

func (o *object) Put(key string, blob host.Blob) {
	value := blob.AppendTo([]byte{})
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
