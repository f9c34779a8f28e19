package channels

import (
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

// ErrAbsent is the answer for a channel that does not exist, or that the caller may not see.
var ErrAbsent = api.Problemf(http.StatusNotFound, "There is no such channel.")

const (
	recordKey = "subscription"
	notesKey  = "notes"
)

// Service runs an instance's subscriptions. It is safe for concurrent use.
type Service struct {
	settings *settings.Settings
	queue    *queue
	indexing *queue
}

// NewService makes the service for those settings.
func NewService(config *settings.Settings) *Service {
	return &Service{settings: config, queue: newQueue(config.UpdatesMemory), indexing: newQueue(config.UpdatesMemory)}
}

// state is what a channel's partition keeps in memory. Its requests and its alarm share one, and take turns.
type state struct {
	record  Record
	notes   notes
	crawler *crawl.Crawler
	journal Journal
	// configured is the settings that the crawler was given.
	configured *settings.Settings

	slicing bool
	weight  weight
	// alsoWake is when other work wants the alarm.
	alsoWake time.Time
	// indexRetry is how long indexing was last put off.
	indexRetry time.Duration
	// unreported counts the slices that the directory has not heard of, and listed is what it last heard.
	unreported int
	listed     api.Status
	// manifest is that of the update that has just ended, for as long as anyone waits for it.
	manifest [][]byte
	waiters  int
}

// Subscription is one request's handle on the channel.
type Subscription struct {
	*state
	env      *platform.Env
	settings *settings.Settings
	queue    *queue
}

// Open gives the channel of the partition that the work is inside, or ErrAbsent.
func (v *Service) Open(env *platform.Env) (*Subscription, error) {
	s, err := v.load(env)
	if err == nil && (s == nil || s.record.Deleting) {
		return nil, ErrAbsent
	}
	return s, err
}

func (v *Service) handle(env *platform.Env, of *state) *Subscription {
	return &Subscription{state: of, env: env, settings: v.settings, queue: v.queue}
}

// load gives nil for an empty partition, and also gives a channel that is being deleted.
func (v *Service) load(env *platform.Env) (*Subscription, error) {
	if kept, ok := env.Partition.State().(*state); ok {
		s := v.handle(env, kept)
		if s.configured != v.settings {
			return s, s.reconfigure()
		}
		return s, nil
	}
	s := v.handle(env, new(state))
	if found, err := rows.Get(env.Partition, recordKey, &s.record); !found || err != nil {
		return nil, err
	}
	if _, err := rows.Get(env.Partition, notesKey, &s.notes); err != nil {
		return nil, err
	}
	return s, s.reopen()
}

// use gives the crawler, for calls up to the next wait. After one, another request's rows may stand in the journal.
func (s *Subscription) use() *crawl.Crawler {
	s.journal.Rows = s.env.Partition
	return s.crawler
}

// reopen replaces the crawler by one that holds only what was checkpointed, and reads that only when it must.
func (s *Subscription) reopen() error {
	s.env.Partition.SetState(nil)
	config, err := s.crawlConfig()
	if err != nil {
		return err
	}
	s.journal.Rows = s.env.Partition
	crawler, err := crawl.Open(config)
	if err != nil {
		return err
	}
	s.crawler, s.configured = crawler, s.settings
	s.env.Partition.SetState(s.state)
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
	asker := source.Owner
	if r.ByVisitor {
		asker = source.Visitor
	}
	return crawl.Config{
		Asker:        asker,
		Draws:        config.MayDraw(r.ByVisitor) && r.Subscription.Render != "never",
		ID:           r.ID,
		Subscription: r.Subscription,
		Limits:       config.LimitsFor(r.ByVisitor),
		Policy:       config.Policy(r.ByVisitor),
		CopyPath:     replay.Copy(r.ID).EntryPath,
		Seed:         rand.Uint64(),
		Zone:         zone,
	}, err
}

func (s *state) read(file *source.File, origin source.Origin) (*source.Reading, error) {
	reading, err := importer.ForCrawl(file, origin)
	if err == nil {
		s.notes.describe(reading.Channel)
	}
	return reading, err
}
