package serve

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/native/serve/internal/data"
)

// partition is a mutex, and the rows that its holder has changed.
type partition struct {
	name platform.Name
	host *host

	// users and leftAt are guarded by the host's mutex.
	users  int
	leftAt time.Time

	turn    sync.Mutex
	changes data.Changes
	state   any
	// resets counts the failures after which the state was forgotten.
	resets int
	// notified is closed and replaced by Notify.
	notified chan struct{}
}

var errReset = errors.New("the stored rows could not be read or written")

// reset forgets all that may be ahead of the database.
func (p *partition) reset() {
	p.changes, p.state = data.Changes{}, nil
	p.resets++
	p.Notify()
}

func (p *partition) commit() error {
	changes := p.changes
	if !changes.Wipe && changes.Rows == nil && changes.Alarm == nil {
		return nil
	}
	p.changes = data.Changes{}
	if err := p.host.folder.Rows.Commit(p.name, changes); err != nil {
		p.reset()
		return err
	}
	if changes.Alarm != nil {
		p.host.alarms.set(p.name, *changes.Alarm)
	}
	return nil
}

func (p *partition) must(err error) {
	if err != nil {
		p.reset()
		panic(err)
	}
}

func (p *partition) Get(key string) blob.Blob {
	value, changed := p.changes.Rows[key]
	if !changed && !p.changes.Wipe {
		var err error
		value, err = p.host.folder.Rows.Get(p.name, key)
		p.must(err)
	}
	if value == nil {
		return nil
	}
	return blob.Bytes(value)
}

func (p *partition) Put(key string, value blob.Blob) {
	if value.Len() > platform.MaxRowBytes {
		p.must(errors.New("a row is too large"))
	}
	p.change(key, value.AppendTo(make([]byte, 0, value.Len())))
}

func (p *partition) Delete(key string) { p.change(key, nil) }

func (p *partition) change(key string, value []byte) {
	if p.changes.Rows == nil {
		p.changes.Rows = map[string][]byte{}
	}
	p.changes.Rows[key] = value
}

func (p *partition) Keys(prefix string) (keys []string) {
	if !p.changes.Wipe {
		var err error
		keys, err = p.host.folder.Rows.Keys(p.name, prefix)
		p.must(err)
	}
	for key := range p.changes.Rows {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool {
		value, changed := p.changes.Rows[key]
		return changed && value == nil
	})
}

func (p *partition) Kind() platform.Kind { return p.name.Kind }

func (p *partition) SetAlarm(due time.Time) {
	if due.IsZero() {
		due = time.Now()
	}
	p.changes.Alarm = &due
}

func (p *partition) Wipe() error {
	p.changes, p.state = data.Changes{Wipe: true, Alarm: &time.Time{}}, nil
	return nil
}

func (p *partition) State() any { return p.state }

func (p *partition) SetState(state any) { p.state = state }

func (p *partition) Notify() {
	close(p.notified)
	p.notified = make(chan struct{})
}
