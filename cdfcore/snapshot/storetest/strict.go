package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// The errors of a KV. The first two have the texts that Cloudflare's users report.
var (
	ErrTooFast = errors.New("KV PUT failed: 429 Too Many Requests")
	ErrQuota   = errors.New("KV put() limit exceeded for the day")
	ErrFull    = errors.New("the KV namespace is full")
)

// Staleness is how long a write to a KV takes to show, and how long a miss is remembered.
const Staleness = time.Minute

const (
	maxKey   = 512
	maxValue = 25 << 20
	day      = 24 * time.Hour
)

// Usage counts calls in one day, UTC.
type Usage struct{ Reads, Writes, Deletes int }

// KV stands in for Workers KV, with the limits that Cloudflare documents and local workerd does not
// enforce: daily quotas, storage, one write a second to a key, stale reads and cached misses.
type KV struct {
	// Quota and MaxBytes are limits; zero is none.
	Quota    Usage
	MaxBytes int
	// Lag is how long a write to that key takes to show. If it is nil, all take Staleness.
	Lag func(key string) time.Duration
	// Refused counts the calls that met a quota or the storage limit.
	Refused int

	now    func() time.Time
	keys   map[string]*history
	bytes  int
	today  time.Time
	counts Usage
}

// history is a key's writes, oldest first, from the last one that shows.
type history struct {
	writes      []write
	written     time.Time
	missedUntil time.Time
}

type write struct {
	value   []byte
	deleted bool
	shows   time.Time
}

// NewKV returns an empty KV with no quotas, on the given clock.
func NewKV(now func() time.Time) *KV { return &KV{now: now, keys: map[string]*history{}} }

// NewFreeKV is NewKV with the quotas of Cloudflare's free plan.
func NewFreeKV(now func() time.Time) *KV {
	kv := NewKV(now)
	kv.Quota, kv.MaxBytes = Usage{Reads: 100_000, Writes: 1000, Deletes: 1000}, 1_000_000_000
	return kv
}

// Today is what has been used since midnight.
func (kv *KV) Today() Usage {
	kv.turnDay()
	return kv.counts
}

func (kv *KV) turnDay() {
	if today := kv.now().UTC().Truncate(day); !today.Equal(kv.today) {
		kv.today, kv.counts = today, Usage{}
	}
}

// charge counts a call, and returns the key's history.
func (kv *KV) charge(key string, used *int, quota int) (*history, error) {
	if key == "" || key == "." || key == ".." || len(key) > maxKey {
		return nil, fmt.Errorf("KV does not take the key %q", key)
	}
	if kv.turnDay(); quota > 0 && *used >= quota {
		kv.Refused++
		return nil, ErrQuota
	}
	*used++
	if kv.keys[key] == nil {
		kv.keys[key] = &history{writes: []write{{deleted: true}}}
	}
	return kv.keys[key], nil
}

// Get returns the newest value that shows.
func (kv *KV) Get(key string) ([]byte, error) {
	h, err := kv.charge(key, &kv.counts.Reads, kv.Quota.Reads)
	if err != nil {
		return nil, err
	}
	now := kv.now()
	h.settle(now)
	if now.Before(h.missedUntil) {
		return nil, snapshot.ErrMissing
	}
	if h.writes[0].deleted {
		h.missedUntil = now.Add(Staleness)
		return nil, snapshot.ErrMissing
	}
	return h.writes[0].value, nil
}

func (h *history) settle(now time.Time) {
	for i := len(h.writes) - 1; i > 0; i-- {
		if !h.writes[i].shows.After(now) {
			h.writes = append([]write(nil), h.writes[i:]...)
			return
		}
	}
}

// Put writes a value.
func (kv *KV) Put(key string, value []byte) error {
	switch {
	case len(value) > maxValue:
		return fmt.Errorf("KV does not take a value of %d bytes", len(value))
	case kv.MaxBytes > 0 && kv.bytes+len(value) > kv.MaxBytes:
		kv.Refused++
		return ErrFull
	}
	return kv.write(key, write{value: bytes.Clone(value)}, &kv.counts.Writes, kv.Quota.Writes)
}

// Delete removes a key. It counts as a write to that key.
func (kv *KV) Delete(key string) error {
	return kv.write(key, write{deleted: true}, &kv.counts.Deletes, kv.Quota.Deletes)
}

func (kv *KV) write(key string, w write, used *int, quota int) error {
	now := kv.now()
	if h := kv.keys[key]; h != nil && now.Before(h.written.Add(time.Second)) {
		return ErrTooFast
	}
	h, err := kv.charge(key, used, quota)
	if err != nil {
		return err
	}
	if w.shows = now.Add(Staleness); kv.Lag != nil {
		w.shows = now.Add(kv.Lag(key))
	}
	h.settle(now)
	kv.bytes += len(w.value) - len(h.writes[len(h.writes)-1].value)
	h.writes, h.written = append(h.writes, w), now
	return nil
}

// Size is how many bytes are stored.
func (kv *KV) Size() int { return kv.bytes }

// Settled is a view of the KV as it will be once every write shows. Reading it is free.
func (kv *KV) Settled() snapshot.Getter {
	return snapshot.GetterFunc(func(key string) ([]byte, error) {
		if h := kv.keys[key]; h != nil && !h.writes[len(h.writes)-1].deleted {
			return h.writes[len(h.writes)-1].value, nil
		}
		return nil, snapshot.ErrMissing
	})
}

// Keys lists the keys that have a value, in no order.
func (kv *KV) Keys() []string {
	var keys []string
	for key := range kv.keys {
		if _, err := kv.Settled().Get(key); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}
