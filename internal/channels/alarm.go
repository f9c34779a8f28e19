package channels

import (
	"errors"
	"fmt"
	"log"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/internal/settings"
)

// visitorTrial is how long a visitor's channel may go on failing before its first copy. Then it gives up its place.
const visitorTrial = time.Hour

// timePerSlice is the running time that one slice of the daily quota pays for. A longer slice counts as several.
const timePerSlice = 8 * time.Second

// Alarm runs one slice and sets the next alarm. It gives the channel's ID if there is a snapshot that it has not
// named before. After an error the caller must see to another alarm.
func Alarm(h host.Host, config *settings.Settings) (published string, err error) {
	s, err := load(h, config)
	if s == nil || err != nil {
		return "", err
	}
	s.slicing = true
	defer func() {
		s.slicing, s.touched = false, h.Now()
		h.Notify()
	}()

	saved := s.notes
	if s.pause() == nil {
		if err := s.runSlice(); err != nil {
			s.notes.Fault = fmt.Sprintf("The update broke off and will be tried again: %v.", err)
			s.turn = turn{}
			return "", errors.Join(err, rows.Put(h.Storage(), notesKey, s.notes), s.reopen())
		}
		s.notes.Fault = ""
	}
	status := s.Status()
	if s.record.Deleting && s.use().Status().State == crawl.Deleted {
		return "", s.vanish()
	}
	if status.Snapshot != s.notes.Announced && status.Snapshot != "" && !s.record.Deleting {
		s.notes.Announced, published = status.Snapshot, s.record.ID
	}
	if !reflect.DeepEqual(s.notes, saved) {
		if err := rows.Put(h.Storage(), notesKey, s.notes); err != nil {
			return "", err
		}
	}
	if s.hasFailedItsTrial(status) {
		if err := s.withdraw(); err != nil {
			return "", err
		}
	}
	if err := s.reportNews(); err != nil {
		return published, err
	}
	s.setAlarm()
	if s.pause() != nil || !s.use().Wake().Before(h.Now().Add(shortWait)) || !s.use().Busy() {
		// Nothing more is to be done for a while, so the memory is better used by others.
		s.turn = turn{}
		return published, s.reopen()
	}
	return published, nil
}

func (s *Subscription) hasFailedItsTrial(status api.Status) bool {
	return s.record.ByVisitor && status.State == api.Failed && status.Snapshot == "" &&
		s.host.Now().Sub(s.record.Created) > visitorTrial
}

// runSlice turns a panic into an error, since the crawler has to be opened again after either.
func (s *Subscription) runSlice() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic: %v\n%s", cause, debug.Stack())
			err = fmt.Errorf("%v", cause)
		}
	}()
	defer func(began time.Time) { s.unreported += 1 + int(s.host.Now().Sub(began)/timePerSlice) }(s.host.Now())
	if ready, err := s.awaitTurn(); !ready {
		return err
	}
	run := slice{
		host: s.host, crawler: s.use, room: s.settings.Slice, timeout: s.settings.Limits.FetchTimeout,
		maxScan: s.settings.Limits.MaxScan, headKey: snapshot.HeadKey(s.record.ID), charge: s.report,
		abandoned: func() bool { return s.record.Deleting }, crowded: s.crowded,
	}
	if err := run.run(); err != nil {
		return err
	}
	if s.waiters > 0 && !s.use().Busy() {
		if manifest := s.use().Manifest(); manifest != nil {
			s.manifest = manifest
		}
	}
	return s.use().Checkpoint()
}

// vanish empties the object, unless somebody subscribes again while the directory is being told.
func (s *Subscription) vanish() error {
	gone := directory.Report{ID: s.record.ID, ByVisitor: s.record.ByVisitor, Gone: true, Spent: directory.Spending{Slices: s.unreported}}
	if _, err := gone.Send(s.host); err != nil {
		return err
	}
	if !s.record.Deleting {
		s.listed = api.Status{}
		s.settle()
		return nil
	}
	delete(residents, s.host.ObjectNumber())
	return s.host.Storage().Wipe()
}
