//go:build js && wasm

package cloudflare

import (
	"maps"
	"time"
)

const (
	budgetPoll = 5 * time.Millisecond
	// lapse frees the share of a task whose object was reset, which the platform does not say.
	lapse = 2 * time.Minute
	// clientPatience is how long a task may wait for its client, in all, while it keeps others waiting.
	clientPatience = time.Second
	// clientPoll is how often a task that waits for its client looks whether it does.
	clientPoll = 250 * time.Millisecond
)

// budget bounds what the isolate's requests hold together. When the pool is spent, one task at a time may go on past
// it, so that half-read bodies can never all be waiting for each other.
type budget struct {
	pool      int
	shares    map[*task]share
	overdrawn *task
	// wanted is when a task last had to wait.
	wanted time.Time
}

type share struct {
	bytes   int
	touched time.Time
}

func newBudget(pool int) *budget { return &budget{pool: pool, shares: map[*task]share{}} }

// hold waits until the task may have that much in all. It polls, because only its own request may resume a task.
func (b *budget) hold(t *task, bytes int) {
	for !b.tryHold(t, bytes, time.Now()) {
		b.wanted = time.Now()
		t.Wait(budgetPoll)
	}
}

func (b *budget) tryHold(t *task, bytes int, now time.Time) bool {
	if own, found := b.shares[t]; found {
		b.shares[t] = share{own.bytes, now}
	}
	maps.DeleteFunc(b.shares, func(_ *task, s share) bool { return now.Sub(s.touched) > lapse })
	if _, found := b.shares[b.overdrawn]; !found {
		b.overdrawn = nil
	}
	total := bytes
	for other, s := range b.shares {
		if other != t && other != b.overdrawn {
			total += s.bytes
		}
	}
	if total > b.pool && b.overdrawn != t {
		if b.overdrawn != nil {
			return false
		}
		b.overdrawn = t
	}
	b.shares[t] = share{bytes, now}
	return true
}

func (b *budget) release(t *task) { delete(b.shares, t) }

func (b *budget) blockedBy(t *task) bool {
	_, holds := b.shares[t]
	return holds && time.Since(b.wanted) < clientPoll
}

// awaitClient waits once for the client to send or to read. A slow client may take as long as it likes, unless the
// memory that it ties up is wanted.
func (t *task) awaitClient(start func(task int32, waitMs float64) numberLater) (result int, tooSlow bool, err error) {
	began := time.Now()
	result, err = start(t.id, milliseconds(clientPoll)).await(t)
	t.clientTime += time.Since(began)
	return result, t.clientTime > clientPatience && (t.isolate.uploads.blockedBy(t) || t.isolate.heavyWork.blockedBy(t)), err
}
