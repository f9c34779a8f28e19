package serve

import (
	"sync"
	"time"

	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// mostAlarms bounds the connections and files that are open when many updates fall due together.
	mostAlarms   = 128
	firstRetry   = 2 * time.Second
	longestRetry = time.Hour
	// Timers stand still while a machine sleeps, so the clock is looked at again this often.
	longestTimer = time.Minute
)

// alarms runs the alarms that the database holds.
type alarms struct {
	host    *host
	slots   chan struct{}
	running sync.WaitGroup

	mu     sync.Mutex
	byName map[platform.Name]*alarm
}

type alarm struct {
	due   time.Time
	timer *time.Timer
	// replaced says that the alarm was set while it was ringing.
	ringing, replaced bool
	failures          int
}

// set follows a commit. A zero time removes the alarm.
func (a *alarms) set(name platform.Name, due time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	entry := a.byName[name]
	if entry == nil {
		entry = &alarm{}
		a.byName[name] = entry
	}
	entry.due, entry.replaced = due.Round(0), true
	if !entry.ringing {
		a.arm(name, entry)
	}
}

func (a *alarms) arm(name platform.Name, entry *alarm) {
	if entry.timer != nil {
		entry.timer.Stop()
	}
	if entry.due.IsZero() {
		delete(a.byName, name)
		return
	}
	entry.timer = time.AfterFunc(min(time.Until(entry.due), longestTimer), func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case entry.ringing || a.byName[name] != entry || a.host.ctx.Err() != nil:
		case time.Now().Before(entry.due):
			a.arm(name, entry)
		default:
			entry.ringing = true
			a.running.Go(func() { a.ring(name, entry) })
		}
	})
}

func (a *alarms) ring(name platform.Name, entry *alarm) {
	ctx := a.host.ctx
	select {
	case a.slots <- struct{}{}:
		defer func() { <-a.slots }()
	case <-ctx.Done():
		return
	}
	err := a.host.do(ctx, func(w *work) {
		w.env.Partition = w.Enter(name)
		if !a.begin(entry) {
			return
		}
		a.host.app.Alarm(&w.env, entry.failures)
		// The stored alarm goes only now, so that one which was cut short rings again after a restart.
		if w.inside.changes.Alarm == nil && !a.wasReplaced(entry) && ctx.Err() == nil {
			w.inside.changes.Alarm = &time.Time{}
		}
	})

	a.mu.Lock()
	defer a.mu.Unlock()
	entry.ringing = false
	if err != nil {
		delay := min(firstRetry<<min(entry.failures, 20), longestRetry)
		entry.due = time.Now().Add(delay)
		entry.failures++
		a.host.log.Error("an update broke off", "channel", name.ID, "error", err, "retry", delay)
	} else {
		entry.failures = 0
	}
	a.arm(name, entry)
}

// begin gives false if the alarm was put off while it waited for its turn.
func (a *alarms) begin(entry *alarm) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	entry.replaced = false
	return !entry.due.IsZero() && !time.Now().Before(entry.due)
}

func (a *alarms) wasReplaced(entry *alarm) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return entry.replaced
}

// wait returns when no alarm is ringing. The host's context must have ended.
func (a *alarms) wait() {
	a.mu.Lock()
	for _, entry := range a.byName {
		entry.timer.Stop()
	}
	a.mu.Unlock()
	a.running.Wait()
}
