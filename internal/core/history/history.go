// Package history answers what people ask of a channel's snapshots: which there are, in which a
// page changed, and what words changed. The command line and the routes both print its answers.
package history

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

var (
	// ErrNoPage reports an address that no kept snapshot has.
	ErrNoPage = errors.New("no snapshot holds that address")
	// ErrMoment reports text that names no point in a history.
	ErrMoment = errors.New("is neither one of this copy's snapshots nor a date such as 2027-01-31")
)

// Reader reads one channel's history.
type Reader struct {
	*snapshot.History
	Store snapshot.Getter
	// Zone is for dates without one.
	Zone *time.Location
	// MaxBytes is the size of the largest page whose words are compared.
	MaxBytes int
}

// listed are the snapshots in which a reader would find something new, oldest first.
func (r Reader) listed() []snapshot.Summary {
	return slices.DeleteFunc(slices.Clone(r.Snapshots), func(s snapshot.Summary) bool { return s.Minor })
}

// List gives the snapshots, newest first.
func (r Reader) List() []api.KeptSnapshot {
	list := []api.KeptSnapshot{}
	for _, s := range slices.Backward(r.listed()) {
		list = append(list, api.KeptSnapshot{Snapshot: s.ID, CrawledAt: s.CrawledAt, New: s.New, Changed: s.Changed, Removed: s.Removed, Pinned: s.Pinned})
	}
	return list
}

// Versions gives the snapshots in which a page changed, newest first, and the URL that it is stored under.
func (r Reader) Versions(address string) (url string, list []api.KeptSnapshot, err error) {
	url, events, err := r.events(address)
	for _, event := range slices.Backward(events) {
		kept := api.KeptSnapshot{Snapshot: event.Snapshot, CrawledAt: event.CrawledAt}
		kept.Pinned = slices.ContainsFunc(r.Snapshots, func(s snapshot.Summary) bool { return s.ID == event.Snapshot && s.Pinned })
		switch {
		case event.Before == nil:
			kept.New = 1
		case event.After == nil:
			kept.Removed = 1
		default:
			kept.Changed = 1
		}
		list = append(list, kept)
	}
	return url, list, err
}

// events finds a page under any spelling, and through an address that only ever redirected. The
// address may be relative to the channel's.
func (r Reader) events(address string) (url string, events []snapshot.Event, err error) {
	url, _, stored := locate.Follow(r.resolve(address), func(url string) (redirect string, stored bool) {
		if err == nil {
			events, err = r.Events(r.Store, url)
		}
		for _, event := range events {
			if event.After != nil {
				if redirect = event.After.Redirect; redirect == "" {
					break
				}
			}
		}
		return redirect, len(events) > 0
	})
	if err == nil && !stored {
		return "", nil, ErrNoPage
	}
	return url, events, err
}

// Stored gives the URL that an address is known under, without following redirects.
func (r Reader) Stored(address string) (url string, err error) {
	url, _, stored := locate.Find(r.resolve(address), func(url string) (_ string, stored bool) {
		if err == nil {
			stored, err = r.Holds(r.Store, url)
		}
		return "", stored
	})
	if err == nil && !stored {
		err = ErrNoPage
	}
	return url, err
}

func (r Reader) resolve(address string) weburl.URL {
	base, _ := weburl.Parse(r.Current().URL)
	url, _ := base.Resolve(address) // What does not parse is not found.
	return url
}

// ParseDate reads a day, a day and a time, or an RFC 3339 time.
func ParseDate(text string, zone *time.Location) (date time.Time, ok bool) {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04", time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if date, err := time.ParseInLocation(layout, text, zone); err == nil {
			return date, true
		}
	}
	return date, false
}

// Moment gives the snapshot that was current at a date, or the one with an ID. For one that is no
// longer kept it gives the nearest before it, and for a time before them all, the oldest.
func (r Reader) Moment(text string) (*snapshot.Snapshot, error) {
	if date, isDate := ParseDate(text, r.Zone); isDate {
		text = r.Snapshots[0].ID
		for _, s := range r.Snapshots {
			if !s.CrawledAt.After(date) {
				text = s.ID
			}
		}
	}
	if found := r.Nearest(text); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("%q %w", text, ErrMoment)
}

// Diff compares two moments; see Moment. To defaults to now, and from to just before the last
// change up to then. With an address it compares that page's words.
func (r Reader) Diff(address, from, to string) (diff api.Diff, err error) {
	after := r.Current()
	if to != "" {
		if after, err = r.Moment(to); err != nil {
			return diff, err
		}
	}
	before := r.preceding(after.Serial())
	if from != "" {
		if before, err = r.Moment(from); err != nil {
			return diff, err
		}
	}
	diff = api.Diff{From: before.ID, To: after.ID, Pages: []api.PageDiff{}}
	if address != "" {
		return r.pageDiff(diff, address, from, to)
	}
	changes, err := r.Changes(r.Store, before, after)
	for _, change := range changes {
		diff.Pages = append(diff.Pages, describe(change))
	}
	return diff, err
}

// preceding is the snapshot before the last change up to that one, or else the oldest.
func (r Reader) preceding(serial int) *snapshot.Snapshot {
	listed := slices.DeleteFunc(r.listed(), func(s snapshot.Summary) bool { return snapshot.SerialOf(s.ID) > serial })
	if len(listed) < 2 {
		return r.At(r.Snapshots[0].ID)
	}
	return r.At(listed[len(listed)-2].ID)
}

func (r Reader) pageDiff(diff api.Diff, address, from, to string) (api.Diff, error) {
	_, events, err := r.events(address)
	if err != nil {
		return diff, err
	}
	// The last version of a removed page may be all that is left of the snapshot asked for.
	upTo := func(asked string, nearest *string) int {
		if slices.ContainsFunc(events, func(e snapshot.Event) bool { return e.Snapshot == asked }) {
			*nearest = asked
		}
		return len(slices.DeleteFunc(slices.Clone(events), func(e snapshot.Event) bool {
			return snapshot.SerialOf(e.Snapshot) > snapshot.SerialOf(*nearest)
		}))
	}
	after, before := upTo(to, &diff.To), upTo(from, &diff.From)
	switch {
	case from != "":
	case after > 1:
		before, diff.From = after-1, events[after-2].Snapshot
	case after == 1:
		diff.From = r.preceding(snapshot.SerialOf(events[0].Snapshot)).ID
		before = upTo("", &diff.From)
	}
	var change snapshot.Change
	if before > 0 {
		change.Before = events[before-1].After
	}
	if after > 0 {
		change.After = events[after-1].After
	}
	if change.Before == change.After || change.Before != nil && change.After != nil && change.Before.SHA256 == change.After.SHA256 &&
		change.Before.Redirect == change.After.Redirect {
		return diff, nil
	}
	page, err := Compare(r.Store, change, r.MaxBytes)
	diff.Pages = append(diff.Pages, page)
	return diff, err
}

func describe(change snapshot.Change) api.PageDiff {
	state, file := "changed", change.After
	switch {
	case change.Before == nil:
		state = "new"
	case change.After == nil:
		state, file = "removed", change.Before
	}
	return api.PageDiff{URL: file.URL, State: state, Type: links.MediaType(file.ContentType)}
}

// Compare describes a change with the words that differ, unless a version is larger than maxBytes.
func Compare(store snapshot.Getter, change snapshot.Change, maxBytes int) (api.PageDiff, error) {
	diff := describe(change)
	var texts [2]pagetext.Page
	for i, file := range [...]*snapshot.File{change.Before, change.After} {
		if file == nil || !pagetext.Readable(file.ContentType) {
			continue
		}
		if file.Body.Length > maxBytes {
			return diff, nil
		}
		body, err := file.Body.Load(store)
		if err != nil {
			return diff, err
		}
		url, _ := weburl.Parse(file.URL)
		texts[i] = pagetext.Read(links.Document{URL: url, ContentType: file.ContentType, Body: body})
	}
	compareWords(&diff, texts[0], texts[1])
	return diff, nil
}
