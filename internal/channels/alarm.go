package channels

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// visitorTrial is how long a visitor's channel may go on failing before its first copy. Then it gives up its place.
	visitorTrial = time.Hour
	// mostHalvings takes the largest slice down to a single request.
	mostHalvings = 11
)

// Alarm runs one slice and sets the next alarm. Killed says that the platform ended the slice before. It gives the
// channel's ID if there is a snapshot or a held update that it has not named before. After an error the caller must
// see to another alarm.
func (v *Service) Alarm(env *platform.Env, killed bool) (news string, err error) {
	s, err := v.load(env)
	if s == nil || err != nil {
		return "", err
	}
	s.slicing, s.alsoWake = true, time.Time{}
	defer func() {
		s.slicing = false
		s.queue.pause(s.record.ID, env.Now())
		env.Partition.Notify()
	}()
	if killed {
		if err := s.noteKill(); err != nil {
			return "", err
		}
	}

	saved := s.notes
	if s.pause() == nil {
		err := s.runSlice()
		if env.Context.Err() != nil {
			s.setAlarm()
			return "", nil
		}
		if err != nil {
			s.notes.Fault = fmt.Sprintf("The update broke off and will be tried again: %v.", err)
			return "", errors.Join(err, s.saveNotes(), s.leaveMemory())
		}
		s.notes.Fault = ""
	}
	status := s.Status()
	if s.record.Deleting && s.use().Status().State == crawl.Deleted {
		return "", s.vanish()
	}
	if !s.use().Busy() {
		s.notes.Killed = 0
	}
	if event := eventOf(status); !strings.HasPrefix(s.notes.Announced+" ", event+" ") && event != "" && !s.record.Deleting {
		s.notes.Announced, news = event, s.record.ID
	}
	if !reflect.DeepEqual(s.notes, saved) {
		if err := s.saveNotes(); err != nil {
			return "", err
		}
	}
	if s.hasFailedItsTrial(status) {
		if err := s.withdraw(); err != nil {
			return "", err
		}
	}
	if err := s.reportNews(); err != nil {
		return news, err
	}
	s.setAlarm()
	if s.pause() != nil || !s.use().Wake().Before(env.Now().Add(shortWait)) || !s.use().Busy() {
		return news, s.leaveMemory()
	}
	return news, nil
}

// eventOf names what subscribers are told of, once each. A hold that ends without a new snapshot is no news.
func eventOf(status api.Status) string {
	if status.Held != nil {
		return status.Snapshot + " held " + status.Held.Since.Format(time.RFC3339)
	}
	return status.Snapshot
}

// leaveMemory is for when nothing more is to be done for a while.
func (s *Subscription) leaveMemory() error {
	s.weight = weight{}
	s.queue.leave(s.record.ID)
	return s.reopen()
}

// noteKill makes the rest of the update go in smaller slices. Telling the directory also commits the note, which a
// second kill would otherwise take with it.
func (s *Subscription) noteKill() error {
	s.notes.Killed = min(s.notes.Killed+1, mostHalvings)
	if err := s.saveNotes(); err != nil {
		return err
	}
	_, err := s.report(directory.Spending{}, directory.Spending{})
	return err
}

// Revive is for the directory to call on a channel that is overdue. A platform may drop an alarm that keeps dying.
func (v *Service) Revive(env *platform.Env) error {
	s, err := v.load(env)
	if s == nil || err != nil {
		return err
	}
	if wake := s.use().Wake(); !s.slicing && s.pause() == nil && !wake.IsZero() && wake.Before(env.Now()) {
		err = s.noteKill()
	} else {
		_, err = s.report(directory.Spending{}, directory.Spending{})
	}
	s.setAlarm()
	return err
}

func (s *Subscription) hasFailedItsTrial(status api.Status) bool {
	return s.record.ByVisitor && status.State == api.Failed && status.Snapshot == "" &&
		s.env.Now().Sub(s.record.Created) > visitorTrial
}

// vanish empties the partition, unless somebody subscribes again while the directory is being told.
func (s *Subscription) vanish() error {
	gone := directory.Report{ID: s.record.ID, ByVisitor: s.record.ByVisitor, Gone: true, Spent: directory.Spending{Slices: s.unreported}}
	if _, err := gone.Send(s.env); err != nil {
		return err
	}
	if !s.record.Deleting {
		s.listed = api.Status{}
		s.settle()
		return nil
	}
	s.queue.leave(s.record.ID)
	return s.env.Partition.Wipe()
}
