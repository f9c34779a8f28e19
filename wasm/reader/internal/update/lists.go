package update

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// importsAMinute keeps a visitor's imports, at a preview and a subscription each, inside an
// instance's default of 60 writes.
const importsAMinute = 25

// imports is what a tab knows of the subscriptions that it is importing.
type imports struct {
	sync.Mutex
	// logins are those that a list had in its addresses. They are never stored.
	logins  map[string]Credentials
	started []time.Time
}

// Import saves the subscriptions of a list made elsewhere, and gives the addresses of those that are
// new. Each one's first update reads its channel, so that a slow site holds up no other.
func (r *Reader) Import(list []api.Subscription) (added []string, err error) {
	now := r.Now()
	for i, entry := range list {
		found := parseAddress(entry.URL, Credentials{})
		if _, err := r.Records.Subscription(found.URL); found.URL == "" || !errors.Is(err, records.ErrNotSubscribed) {
			continue
		}
		mode := records.Mode(strings.ToLower(entry.Mode))
		if mode != records.List && mode != records.Offline {
			mode = records.Notify
		}
		r.imports.keepLogin(found.URL, found.Credentials)
		err := r.Records.Save(found.URL, func(s *records.Subscription) {
			// The newest is shown first, and the list's order is to stay.
			s.Added = now.Add(-time.Duration(i) * time.Microsecond)
			s.Imported, s.Mode, s.Name, s.Folder = true, mode, entry.Title, entry.Folder
			if entry.IntervalMinutes > 0 {
				s.IntervalMinutes = min(max(entry.IntervalMinutes, shortestIntervalMinutes), longestIntervalMinutes)
			}
		})
		if err != nil {
			return added, err
		}
		added = append(added, found.URL)
	}
	return added, nil
}

// finishImport subscribes as near to the list's mode as this instance allows, and consents to no logging.
// The result is zero if the channel turns out to have another address, under which it is then kept.
func (r *Reader) finishImport(imported records.Subscription) (records.Subscription, error) {
	found := parseAddress(imported.URL, r.imports.login(imported.URL))
	r.askInstance(&found)
	if !found.About.Owner && found.Carried == nil && found.maySubscribe() {
		if wait := r.imports.turn(r.Now()); wait > 0 {
			return imported, &api.Problem{Status: 429, Detail: "it is waiting for its turn", RetryAfter: int(wait/time.Second) + 1}
		}
	}
	if found = r.complete(found); found.Channel == nil {
		return imported, found.Problem
	}
	if _, err := r.Records.Subscription(imported.URL); err != nil {
		return imported, err
	}
	if _, err := r.Records.Subscription(found.URL); found.URL != imported.URL && err == nil {
		return records.Subscription{}, r.Records.Remove(imported.URL)
	}
	choice := Choice{Mode: imported.Mode, IntervalMinutes: imported.IntervalMinutes}
	if choice.Mode == records.Offline && !found.CanKeep() {
		choice.Mode = records.Notify
	}
	address, err := r.Subscribe(found, choice)
	if err != nil {
		return imported, err
	}
	var finished records.Subscription
	err = r.Records.Edit(address, func(s *records.Subscription) {
		s.Added, s.Name, s.Folder = imported.Added, imported.Name, imported.Folder
		if s.Name == found.Channel.Title || s.Name == imported.URL {
			s.Name = "" // It is no name of the subscriber's, so the channel may change it.
		}
		finished = *s
	})
	if err == nil && address != imported.URL {
		return records.Subscription{}, r.Records.Remove(imported.URL)
	}
	return finished, err
}

func (i *imports) keepLogin(url string, login Credentials) {
	i.Lock()
	defer i.Unlock()
	if i.logins == nil {
		i.logins = map[string]Credentials{}
	}
	i.logins[url] = login
}

func (i *imports) login(url string) Credentials {
	i.Lock()
	defer i.Unlock()
	return i.logins[url]
}

// turn counts one more import, or says how long it must wait.
func (i *imports) turn(now time.Time) (wait time.Duration) {
	i.Lock()
	defer i.Unlock()
	i.started = slices.DeleteFunc(i.started, func(at time.Time) bool { return now.Sub(at) > time.Minute })
	if len(i.started) >= importsAMinute {
		return i.started[0].Add(time.Minute + time.Second).Sub(now)
	}
	i.started = append(i.started, now)
	return 0
}

// Exported is a subscription as a list holds it.
func Exported(s records.Subscription, listing records.Listing) api.Subscription {
	return api.Subscription{
		Title: cmp.Or(s.Name, listing.Channel.Label()), URL: s.URL, SiteURL: listing.Channel.URL,
		Folder: s.Folder, Mode: string(s.Mode), IntervalMinutes: s.IntervalMinutes,
	}
}
