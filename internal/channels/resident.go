package channels

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/internal/settings"
)

// ErrAbsent is the answer for a channel that does not exist, or that the caller may not see.
var ErrAbsent = api.Problemf(http.StatusNotFound, "There is no such channel.")

const (
	recordKey = "subscription"
	notesKey  = "notes"
	// residentFor outlasts every request that might still hold a resident, apart from a slice.
	residentFor = 2 * time.Minute
)

// resident is what an object keeps in memory. Its requests and its alarm share one, and take turns at every wait.
type resident struct {
	record  Record
	notes   notes
	crawler *crawl.Crawler
	journal Journal
	// configured is the settings that the crawler was given.
	configured *settings.Settings
	touched    time.Time

	slicing bool
	turn    turn
	// unreported counts the slices that the directory has not heard of, and listed is what it last heard.
	unreported int
	listed     api.Status
	// manifest is that of the update that has just ended, for as long as anyone waits for it.
	manifest [][]byte
	waiters  int
}

// residents is keyed by object number. The platform does not say when an object leaves, so they age out.
var residents = map[int]*resident{}

// Subscription is one request's handle on the channel.
type Subscription struct {
	*resident
	host     host.Host
	settings *settings.Settings
}

// Open gives the channel of the object that the host runs in, or ErrAbsent.
func Open(h host.Host, config *settings.Settings) (*Subscription, error) {
	s, err := load(h, config)
	if err == nil && (s == nil || s.record.Deleting) {
		return nil, ErrAbsent
	}
	return s, err
}

// load gives nil for an empty object, and also gives a channel that is being deleted.
func load(h host.Host, config *settings.Settings) (*Subscription, error) {
	now := h.Now()
	maps.DeleteFunc(residents, func(_ int, r *resident) bool {
		return now.Sub(r.touched) > residentFor && !r.slicing
	})
	s := &Subscription{resident: residents[h.ObjectNumber()], host: h, settings: config}
	if s.resident != nil {
		s.touched = now
		if s.configured != config {
			return s, s.reconfigure()
		}
		return s, nil
	}
	s.resident = &resident{touched: now}
	if found, err := rows.Get(h.Storage(), recordKey, &s.record); !found || err != nil {
		return nil, err
	}
	// One that the platform reset in mid-slice would go on counting against this one's memory.
	maps.DeleteFunc(residents, func(_ int, earlier *resident) bool { return earlier.record.ID == s.record.ID })
	if _, err := rows.Get(h.Storage(), notesKey, &s.notes); err != nil {
		return nil, err
	}
	return s, s.reopen()
}

// use gives the crawler, for calls up to the next wait. After one, another request's host may stand in the journal.
func (s *Subscription) use() *crawl.Crawler {
	s.journal.Storage = s.host.Storage()
	return s.crawler
}

// reopen replaces the crawler by one that holds only what was checkpointed, and reads that only when it must.
func (s *Subscription) reopen() error {
	delete(residents, s.host.ObjectNumber())
	config, err := s.crawlConfig()
	if err != nil {
		return err
	}
	s.journal.Storage = s.host.Storage()
	crawler, err := crawl.Open(config)
	if err != nil {
		return err
	}
	s.crawler, s.configured = crawler, s.settings
	residents[s.host.ObjectNumber()] = s.resident
	return nil
}

func (s *Subscription) reconfigure() error {
	config, err := s.crawlConfig()
	if err != nil {
		return err
	}
	s.configured = s.settings
	return s.use().Adjust(config)
}

func (s *Subscription) crawlConfig() (crawl.Config, error) {
	config, err := s.record.crawlConfig(s.settings)
	config.Journal, config.Read = &s.journal, s.read
	return config, err
}

func (r Record) crawlConfig(config *settings.Settings) (crawl.Config, error) {
	zone, err := r.zone()
	limits := config.LimitsFor(r.ByVisitor)
	// The host sends six at a time, and has the next ones ready.
	limits.InFlight *= 2
	return crawl.Config{
		ID:           r.ID,
		Subscription: r.Subscription,
		Limits:       limits,
		Policy:       config.Policy(r.ByVisitor),
		CopyPath:     replay.Copy(r.ID).EntryPath,
		Seed:         rand.Uint64(),
		Zone:         zone,
	}, err
}

func (r *resident) read(file *source.File, origin source.Origin) (*source.Reading, error) {
	reading, err := importer.ForCrawl(file, origin)
	if err == nil {
		r.notes.describe(reading.Channel)
	}
	return reading, err
}
