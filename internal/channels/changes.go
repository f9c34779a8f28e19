package channels

import (
	"log/slog"
	"net/http"
	"reflect"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/platform"
)

// deleteWait is how long Unsubscribe waits for the storage to be free. Whatever is left then goes later.
const deleteWait = 20 * time.Second

// Subscribe makes the subscription or finds it. The owner's wish changes one that it finds; a visitor's does not.
func (v *Service) Subscribe(env *platform.Env, wish Record) (s *Subscription, created bool, err error) {
	if s, err = v.load(env); err != nil {
		return nil, false, err
	}
	if s == nil || s.record.Deleting {
		if err := admit(env, wish, s); err != nil {
			return nil, false, err
		}
		// Another request may have come in meanwhile.
		if s, err = v.load(env); err != nil {
			return nil, false, err
		}
	}
	wish.Created = env.Now()
	switch {
	case s == nil:
		s = v.handle(env, &state{record: wish})
		if err := rows.Put(env.Partition, recordKey, wish); err != nil {
			return nil, false, err
		}
		env.Partition.SetAlarm(env.Now())
		return s, true, s.reopen()
	case s.record.Deleting:
		if err := s.save(wish); err != nil {
			return nil, false, err
		}
		return s, true, s.Refresh(false)
	case wish.ByVisitor:
		return s, false, nil
	}
	// To subscribe again is to try again, and a source is sent in order to see it crawled.
	again := s.Status().State == api.Failed || wish.Subscription.Source != ""
	return s, false, s.change(s.record.withWish(wish), again)
}

// admit has the directory list a new channel, which it may refuse. An earlier one may still be being deleted.
func admit(env *platform.Env, wish Record, earlier *Subscription) error {
	report := directory.Report{ID: wish.ID, ByVisitor: wish.ByVisitor, Status: &api.Status{
		ID: wish.ID, URL: wish.Subscription.URL, Public: wish.Subscription.Public, State: api.Crawling,
	}}
	if earlier != nil {
		report.StoredBytes = earlier.Status().StorageBytes
	}
	_, err := report.Send(env)
	return err
}

// Change replaces the record, and starts an update if the copy would come out differently.
func (s *Subscription) Change(record Record) error { return s.change(record, false) }

func (s *Subscription) change(record Record, update bool) error {
	if !reflect.DeepEqual(record, s.record) {
		if err := s.save(record); err != nil {
			return err
		}
	}
	if update {
		return s.Refresh(false)
	}
	s.settle()
	return nil
}

func (s *Subscription) save(record Record) error {
	s.record = record
	if err := rows.Put(s.env.Partition, recordKey, record); err != nil {
		return err
	}
	return s.reconfigure()
}

// Refresh starts an update now. A forced one ignores LASTMOD and validators.
func (s *Subscription) Refresh(force bool) error {
	return s.asked(s.use().Refresh(force))
}

// Accept starts an update that is neither held nor doubted.
func (s *Subscription) Accept() error {
	if status := s.use().Status(); status.Held == nil && status.Doubted == 0 {
		return api.Problemf(http.StatusConflict, "There is nothing to accept: no update is held, and no answer is doubted.")
	}
	return s.asked(s.use().Accept())
}

// GiveWay drops the oldest history, for another channel's update.
func (s *Subscription) GiveWay(bytes int) error { return s.asked(s.use().GiveWay(bytes)) }

// asked follows a call that has asked the crawler for work.
func (s *Subscription) asked(err error) error {
	if err != nil {
		return err
	}
	// The directory is asked anew, since its quota may have been raised.
	s.listed = api.Status{}
	s.settle()
	return nil
}

// settle makes a change take effect: it sets the alarm, wakes a slice that is running, and tells the directory.
func (s *Subscription) settle() {
	s.setAlarm()
	s.env.Partition.Notify()
	paused := s.pause() != nil
	if err := s.reportNews(); err != nil {
		slog.Error("listing a channel", "channel", s.record.ID, "error", err)
	}
	if paused {
		s.setAlarm()
	}
}

// Resting reports whether the alarm may be used for other work than an update.
func (s *Subscription) Resting() bool { return !s.use().Busy() && s.pause() == nil }

// WakeBy has the alarm go off no later than that, for such work. The zero time withdraws the wish.
func (s *Subscription) WakeBy(at time.Time) {
	if !at.Equal(s.alsoWake) {
		s.alsoWake = at
		s.setAlarm()
	}
}

func (s *Subscription) setAlarm() {
	wake := s.use().Wake()
	if s.record.Deleting && s.use().Status().State == crawl.Deleted {
		wake = s.env.Now()
	}
	if !s.alsoWake.IsZero() && (wake.IsZero() || s.alsoWake.Before(wake)) {
		wake = s.alsoWake
	}
	if wake.IsZero() {
		return
	}
	if pause := s.pause(); pause != nil && wake.Before(pause.Until) {
		wake = pause.Until
	}
	// The platform takes an alarm for the very time of the running one to be that one.
	if soonest := s.env.Now().Add(time.Millisecond); wake.Before(soonest) {
		wake = soonest
	}
	s.env.Partition.SetAlarm(wake)
}

// Await waits for the update that is running or asked for. If one succeeds in time, it gives its manifest in parts.
func (s *Subscription) Await(limit time.Duration) ([][]byte, error) {
	s.waiters++
	defer func() {
		if s.waiters--; s.waiters == 0 {
			s.manifest = nil
		}
	}()
	s.waitWhile(limit, func() bool { return !s.record.Deleting && (s.slicing || s.use().Busy()) })
	if s.record.Deleting {
		return nil, ErrAbsent
	}
	return s.manifest, nil
}

// waitWhile gives up early when the channel will not stir again in time.
func (s *Subscription) waitWhile(limit time.Duration, condition func() bool) {
	deadline := s.env.Now().Add(limit)
	for condition() && s.env.Now().Before(deadline) && s.env.Context.Err() == nil {
		if !s.slicing && (s.pause() != nil || s.use().Wake().After(deadline)) {
			return
		}
		s.env.Partition.Wait(deadline.Sub(s.env.Now()))
	}
}

// Unsubscribe withdraws the channel at once, and frees its storage.
func (v *Service) Unsubscribe(env *platform.Env, id string) error {
	s, err := v.load(env)
	if err != nil {
		return err
	}
	if s == nil {
		// A subscription that was cut off after the directory had admitted it is listed all the same.
		if _, err := (directory.Report{ID: id, Gone: true}).Send(env); err != nil {
			return err
		}
	}
	if s == nil || s.record.Deleting {
		return ErrAbsent
	}
	if err := s.withdraw(); err != nil {
		return err
	}
	s.settle()
	s.waitWhile(deleteWait, func() bool { return s.record.Deleting && env.Partition.State() == s.state })
	return nil
}

func (s *Subscription) withdraw() error {
	s.record.Deleting = true
	s.record.Subscription = crawl.Subscription{URL: s.record.Subscription.URL, Public: s.record.Subscription.Public}
	if err := rows.Put(s.env.Partition, recordKey, s.record); err != nil {
		return err
	}
	return s.use().Delete()
}
