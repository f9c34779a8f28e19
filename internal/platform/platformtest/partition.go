package platformtest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

type partition struct {
	platform    *Platform
	kind        platform.Kind
	state       any
	interrupted int
	number      int
	rows        map[string][]byte
	alarm       time.Time
	inAlarm     bool
}

func (p *partition) Get(key string) blob.Blob {
	if value, found := p.rows[key]; found {
		return blob.Bytes(value)
	}
	return nil
}

func (p *partition) Put(key string, from blob.Blob) {
	value := from.AppendTo([]byte{})
	if len(value) > platform.MaxRowBytes {
		panic("the row is too large: " + key)
	}
	p.platform.RowsWritten++
	p.rows[key] = value
}

func (p *partition) Delete(key string) {
	if _, found := p.rows[key]; found {
		p.platform.RowsWritten++
		delete(p.rows, key)
	}
}

func (p *partition) Keys(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.rows)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

func (p *partition) SetAlarm(at time.Time) {
	p.platform.RowsWritten++
	p.alarm = at
}

func (p *partition) Wipe() error {
	clear(p.rows)
	p.alarm, p.state = time.Time{}, nil
	return nil
}

func (p *partition) Kind() platform.Kind         { return p.kind }
func (p *partition) State() any                  { return p.state }
func (p *partition) SetState(state any)          { p.state = state }
func (p *partition) Wait(duration time.Duration) { p.platform.wait(duration) }
func (p *partition) Notify()                     {}
