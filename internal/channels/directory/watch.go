package directory

import (
	"log/slog"
	"time"

	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// patience outlasts the slices that an update may run between two reports.
	patience = 30 * time.Minute
	// mostRevived keeps one round within an invocation's subrequests.
	mostRevived = 40
)

// Revive asks an overdue channel to report, and to set its alarm again.
const Revive message.Kind[struct{}, struct{}] = "revive"

// overdueAt is when a channel that has said nothing since is taken to have lost its alarm. It is zero for never.
func (e entry) overdueAt() time.Time {
	switch {
	case e.Finished:
		return time.Time{}
	case e.Due.After(e.Heard):
		return e.Due.Add(patience)
	}
	return e.Heard.Add(patience)
}

// watchUntil brings the directory's alarm forward to that time.
func (l *ledger) watchUntil(env *platform.Env, at time.Time) {
	if !at.IsZero() && (at.Before(l.Watch) || l.Watch.Before(env.Now().Add(-patience))) {
		l.Watch = at
		env.Partition.SetAlarm(at)
	}
}

// Watch is the directory's alarm. It revives the channels that are overdue.
func Watch(env *platform.Env) error {
	book, err := readLedger(env)
	if err != nil {
		return err
	}
	now := env.Now()
	book.Watch = time.Time{}
	var overdue []string
	all, err := entries(env)
	if err != nil {
		return err
	}
	for _, listed := range all {
		at := listed.overdueAt()
		if !at.IsZero() && !at.After(now) {
			at = now.Add(time.Minute)
			if len(overdue) < mostRevived {
				// It counts as heard, so that a channel which cannot answer does not keep the others waiting.
				overdue, listed.Heard, at = append(overdue, listed.id), now, now.Add(patience)
				if err := rows.Put(env.Partition, entryPrefix+listed.id, listed); err != nil {
					return err
				}
			}
		}
		if !at.IsZero() && (book.Watch.IsZero() || at.Before(book.Watch)) {
			book.Watch = at
		}
	}
	if !book.Watch.IsZero() {
		env.Partition.SetAlarm(book.Watch)
	}
	if err := rows.Put(env.Partition, ledgerKey, book); err != nil {
		return err
	}
	for _, id := range overdue {
		if _, err := Revive.Ask(env, platform.Name{Kind: platform.Channel, ID: id}, struct{}{}); err != nil {
			slog.Error("reviving an overdue channel", "channel", id, "error", err)
		}
	}
	return nil
}
