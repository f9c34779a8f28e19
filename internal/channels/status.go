package channels

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/channels/rows"
)

const (
	// maxText keeps one channel from swelling the list of all. The model has the whole of each text.
	maxText = 2000
	// slicesPerReport is how far a long update may run before the directory counts it.
	slicesPerReport = 16
)

// notes is what the status needs beyond the crawler's own.
type notes struct {
	Abstract string         `json:"abstract,omitempty"`
	Logos    []cdfcore.Logo `json:"logos,omitempty"`
	Schedule string         `json:"schedule,omitempty"`
	// Announced is the last snapshot that Alarm has named.
	Announced string `json:"announced,omitempty"`
	// Pause is the directory's word that no slice may run for now.
	Pause *crawl.Wait `json:"pause,omitempty"`
	// Fault is why the last slice broke off.
	Fault string `json:"fault,omitempty"`
	// Killed counts the slices of the running update that the platform ended.
	Killed int `json:"killed,omitempty"`
}

func (s *Subscription) saveNotes() error { return rows.Put(s.env.Partition, notesKey, s.notes) }

func (n *notes) describe(channel *cdfcore.Channel) {
	n.Abstract, n.Logos = shortened(channel.Abstract), nil
	n.Schedule = channel.Schedule.Sentence()
	for _, style := range []cdfcore.LogoStyle{cdfcore.LogoIcon, cdfcore.LogoImage, cdfcore.LogoWide} {
		if address, err := weburl.Parse(channel.Logo(style)); err == nil && address.IsWeb() && len(address.String()) <= maxText {
			n.Logos = append(n.Logos, cdfcore.Logo{Style: style, URL: address.WithoutUserinfo().String()})
		}
	}
}

func shortened(text string) string {
	if len(text) <= maxText {
		// A clone, because the text may be a slice of the whole file.
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

// Record is what the subscriber asked for.
func (s *Subscription) Record() Record { return s.record }

// Status is the channel as it stands at this moment.
func (s *Subscription) Status() api.Status {
	own := s.use().Status()
	status := api.Status{
		ID: s.record.ID, URL: s.record.Subscription.URL, Public: s.record.Subscription.Public,
		Title: shortened(own.Title), Abstract: s.notes.Abstract,
		State:       own.State,
		Progress:    api.Progress{Done: own.Progress.Done, Total: own.Progress.Total, Bytes: own.Progress.Bytes},
		LastChecked: own.LastChecked, NextUpdate: own.NextUpdate,
		LastError: shortened(cmp.Or(s.notes.Fault, own.LastError)),
		Waiting:   own.Waiting, NeedsLogin: own.NeedsLogin, MovedTo: shortened(own.MovedTo),
		As: own.As, Held: own.Held, Doubted: own.Doubted, Notices: slices.Clone(own.Notices),
		Schedule: s.notes.Schedule, TimeZone: cmp.Or(s.record.TimeZone, "UTC"),
		Overrides: s.record.Subscription.Overrides,
		Snapshot:  own.Snapshot, Entries: own.Entries, Bytes: own.Bytes, StorageBytes: own.StoredBytes,
	}
	if s.notes.Killed > 0 {
		status.Notices = append(status.Notices, "The update was ended from outside, perhaps for its CPU time or memory, and goes on in smaller steps.")
	}
	if pause := s.pause(); pause != nil {
		status.Waiting = pause.Why
		if status.NextUpdate != nil && status.NextUpdate.Before(pause.Until) {
			status.NextUpdate = &pause.Until
		}
	}
	if head := s.use().Head(); head != nil {
		status.CrawledAt = head.Current.CrawledAt
		for _, logo := range s.notes.Logos {
			status.Logos = append(status.Logos, api.Logo{Style: logo.Style, URL: logo.URL, Copy: replay.Copy(s.record.ID).EntryPath(logo.URL, "")})
		}
	}
	return status
}

func (s *Subscription) pause() *crawl.Wait {
	if s.notes.Pause == nil || s.record.Deleting || !s.notes.Pause.Until.After(s.env.Now()) {
		return nil
	}
	return s.notes.Pause
}

// Head names the copy being served. Without one, its error says why.
func (s *Subscription) Head() (*snapshot.Head, error) {
	if head := s.use().Head(); head != nil {
		return head, nil
	}
	status := s.Status()
	if status.State == api.Failed {
		return nil, api.Problemf(http.StatusNotFound, "There is no copy of this channel, because its first crawl failed. %s", status.LastError)
	}
	return nil, &api.Problem{Status: http.StatusServiceUnavailable, RetryAfter: 5,
		Detail: strings.TrimSpace("The first copy of this channel is still being made. " + status.Waiting)}
}

// HidesFromVisitors reports whether the copy has URLs that their site has taken down.
func (s *Subscription) HidesFromVisitors() bool {
	head := s.use().Head()
	return head != nil && head.Current.ForVisitors().Hides()
}

// report brings the directory up to date, and asks for what the channel wants to spend.
func (s *Subscription) report(spent, wants directory.Spending) (directory.Grant, error) {
	status := s.Status()
	spent.Slices = s.unreported
	plans := directory.Plans{Due: s.use().Wake()}
	plans.Finished = plans.Due.IsZero() && status.State != api.Crawling && !s.record.Deleting
	if status.NextUpdate != nil && !s.use().Busy() {
		plans.Due = *status.NextUpdate
	}
	if pause := s.pause(); pause != nil && plans.Due.Before(pause.Until) {
		plans.Due = pause.Until
	}
	grant, err := directory.Report{
		Plans: plans,
		ID:    s.record.ID, ByVisitor: s.record.ByVisitor, Status: &status, Hidden: s.record.Deleting,
		StoredBytes: status.StorageBytes, HistoryBytes: s.use().Status().HistoryBytes, Spent: spent, Wants: wants,
	}.Send(s.env)
	if err != nil {
		return grant, err
	}
	s.unreported, s.listed = max(0, s.unreported-spent.Slices), status
	if !reflect.DeepEqual(s.notes.Pause, grant.Slices) {
		s.notes.Pause = grant.Slices
		return grant, s.saveNotes()
	}
	return grant, nil
}

// reportNews reports unless only the progress of an update has changed.
func (s *Subscription) reportNews() error {
	// A second round lists a pause that the first one brought.
	for range 2 {
		status := s.Status()
		if status.State == api.Crawling && status.Waiting == "" {
			status.Progress, status.StorageBytes = s.listed.Progress, s.listed.StorageBytes
		}
		if s.unreported < slicesPerReport && reflect.DeepEqual(status, s.listed) {
			return nil
		}
		if _, err := s.report(directory.Spending{}, directory.Spending{}); err != nil {
			return err
		}
	}
	return nil
}
