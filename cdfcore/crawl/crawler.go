// Package crawl keeps a copy of one channel up to date. It is a synchronous state machine that does
// no I/O of its own but for its journal: it names the fetches and store calls that it wants, and a
// host makes them and hands back the results.
//
//	c, err := crawl.Open(config)
//	for {
//		work, err := c.Next(now, room)
//		// Start the work. If nothing is in flight, break; else wait for an answer, and:
//		c.Fetched(now, result) // or c.Stored(now, op.ID, value, err)
//	}
//	err = c.Checkpoint()
//	// Come back at c.Wake(), with c or with a new Open.
//
// A host may stop at any point: the next Open carries on from the last checkpoint, and the last
// published snapshot stays whole throughout.
package crawl

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Crawler is one channel's life cycle: when to update, the crawl, publishing and cleaning up. Its
// methods may be called while work is in flight, but not concurrently. Once one has returned an
// error, which only the journal can cause, Open another.
type Crawler struct {
	settings *settings
	journal  *journal
	state    *state
	writer   *snapshot.Writer
	// update is nil between updates, and until a running one has been loaded from the journal.
	update *update

	// flying holds the fetches in flight, those of an update that has ended included.
	flying    map[int]*request
	lastFetch int
	release   []int
	manifest  iter.Seq[[]byte]
	// takenDown is the state's, while the store is being told.
	takenDown map[string]snapshot.Reason
	err       error
}

// Open reads a channel's state from its journal. With an empty journal the first update is due at
// once, and so is one after a change of settings that affects what is copied.
func Open(config Config) (*Crawler, error) {
	settings, err := newSettings(config)
	if err != nil {
		return nil, err
	}
	c := &Crawler{settings: settings, flying: map[int]*request{}}
	if c.journal, err = openJournal(config); err != nil {
		return nil, err
	}
	c.state = c.journal.state
	c.writer = snapshot.NewWriter(&c.state.Ledger, config.Limits.Grace)
	c.writer.CopyPath = settings.CopyPath
	c.noteSettings()
	return c, nil
}

func (c *Crawler) noteSettings() {
	switch digest := c.settings.digest(); {
	case c.state.Deleted:
	case digest != c.state.Settings:
		// Another user may be shown other pages under the same LASTMOD.
		name, _ := c.settings.Subscription.credentials()
		c.ask(ask{Force: name != c.state.Username})
		c.state.Settings, c.state.Username = digest, name
	case c.state.History.Scope == "" && c.state.Asked == nil:
		// A journal of the first format has no digest of the scope.
		c.state.History.Scope = c.settings.scopeDigest()
	}
}

func (c *Crawler) ask(a ask) {
	c.state.ask(a)
	c.manifest = nil
}

// Refresh asks for an update of everything now or, if one is running, straight after it. Force
// ignores dates, validators, Cache-Control and a stored Retry-After. It also takes back a Delete.
func (c *Crawler) Refresh(force bool) error {
	c.ask(ask{Force: force})
	c.state.Deleted, c.state.Pause = false, nil
	return c.save()
}

// Accept asks for an update that believes every answer, and is published however much of the copy
// goes. The snapshot before it is then kept until the owner deletes it.
func (c *Crawler) Accept() error {
	c.ask(ask{Accept: true})
	return c.save()
}

// Adjust replaces the configuration, but for its ID, Journal and Seed. A change to what is copied
// or to the credentials starts an update; a running one ends on the old settings first.
func (c *Crawler) Adjust(config Config) error {
	config.ID = c.settings.ID
	settings, err := newSettings(config)
	if err != nil {
		return err
	}
	if settings.authorization != c.settings.authorization && !c.state.Deleted {
		// The digest does not show a change of password.
		c.ask(ask{Force: true})
	}
	c.settings, c.writer.CopyPath = settings, settings.CopyPath
	c.noteSettings()
	return c.save()
}

// Delete ends any update and starts to remove the channel from the store, head first. The host
// goes on calling Next until the state is Deleted, and may then wipe the journal.
func (c *Crawler) Delete() error {
	c.endRun()
	c.release = append(c.release, c.writer.Erase()...)
	c.journal.forgetRecords()
	c.forgetTakenDown()
	c.state.Deleted, c.state.Asked, c.state.Pause, c.state.History = true, nil, nil, history{}
	c.manifest = nil
	return c.save()
}

// Next does all that can be done without I/O, and returns the work to start.
func (c *Crawler) Next(now time.Time, room Room) (Work, error) {
	if c.err != nil {
		return Work{}, c.err
	}
	var work Work
	if pause := c.state.Pause; pause != nil && !now.Before(pause.Until) {
		c.state.Pause = nil
	}
	paused := c.state.Pause != nil
	if !paused {
		work.Fetches, c.err = c.advance(now, room.Fetches)
	}
	if c.err == nil {
		work.Ops, c.err = c.storeOps(now, room.Ops, paused)
	}
	if c.err != nil {
		return Work{}, c.err
	}
	work.Release, c.release = c.release, nil
	return work, nil
}

func (c *Crawler) storeOps(now time.Time, room int, paused bool) ([]snapshot.Op, error) {
	ops := c.writer.Ops(now, room, paused)
	if c.writer.MustSave() || len(ops) > 0 && c.state.Ledger.HeadBehind {
		return ops, c.journal.save()
	}
	return ops, nil
}

// Received may be called when a fetch has had its whole answer, a 2xx that sets no cookie, so that its
// connection does not stand idle while the host prepares the result.
func (c *Crawler) Received(id int) {
	r := c.flying[id]
	if r != nil && !r.received && c.connections() > len(c.flying)-c.settings.Limits.InFlight && c.update.sites.gap(r.site) == 0 {
		r.received = true
		r.site.inFlight--
	}
}

// connections counts the fetches in flight that have not been Received.
func (c *Crawler) connections() (count int) {
	for _, r := range c.flying {
		if r == nil || !r.received {
			count++
		}
	}
	return count
}

// Fetched takes the result of a fetch.
func (c *Crawler) Fetched(now time.Time, result Result) {
	request := c.flying[result.ID]
	delete(c.flying, result.ID)
	if u := c.update; request != nil && u.report == nil {
		u.now, u.run.IdleUntil = now, time.Time{}
		if result.Failure == Cancelled {
			u.run.Progress.Requests--
		}
		u.fetcher.receive(request, &result)
	}
	if result.Held != 0 && !c.writer.Holds(result.ID) {
		c.release = append(c.release, result.ID)
	}
}

// Stored takes the result of a store call: the value for a get, and the store's error or a *Wait.
func (c *Crawler) Stored(now time.Time, id int, value []byte, err error) {
	var retry *pause
	var failure *snapshot.Failure
	wait, refused := errors.AsType[*Wait](err)
	if refused {
		retry, failure = &pause{Until: wait.Until, Why: wait.Why}, &snapshot.Failure{Refused: true, RetryAt: wait.Until}
	} else if err != nil {
		retry = c.pauseAfter(now, err)
		failure = &snapshot.Failure{RetryAt: retry.Until, Missing: errors.Is(err, snapshot.ErrMissing)}
	}
	switch c.writer.Done(now, id, value, failure) {
	case snapshot.Carry:
		return
	case snapshot.Written:
		c.state.StoreFailures = 0
		return
	case snapshot.Lost:
		// Loading the update again drops the records whose bodies are not to be had.
		c.err = c.Checkpoint()
		c.dropUpdate()
	case snapshot.Stalled:
	}
	switch c.state.Pause = retry; {
	case !refused:
	case wait.Full && c.writer.GiveWay(c.writer.Buffered()+snapshot.PackSize) > 0:
		c.state.Pause = nil
	case wait.GiveUp && c.state.Run != nil:
		c.restart(now)
	}
}

func (c *Crawler) pauseAfter(now time.Time, err error) *pause {
	// The first wait outlasts a store's limit of one write a second to a key.
	const first, longest = 1100 * time.Millisecond, 15 * time.Minute
	c.state.StoreFailures++
	return &pause{
		Until: now.Add(doubled(first, c.state.StoreFailures-1, longest)),
		Why:   fmt.Sprintf("The store failed (%v), and will be tried again.", err),
	}
}

// Checkpoint makes everything so far durable. It writes what was added since the last one.
func (c *Crawler) Checkpoint() error {
	if c.err == nil && c.update != nil {
		c.state.Run.Progress = c.update.progress()
		c.err = c.journal.checkpoint(c.update.log.take(), c.writer.Unwritten())
	}
	return c.save()
}

func (c *Crawler) save() error {
	if c.err == nil {
		c.err = c.journal.save()
	}
	return c.err
}

// Busy reports whether an update is running or has been asked for, or the store has yet to catch up.
func (c *Crawler) Busy() bool {
	return !c.state.Deleted && (c.state.Asked != nil || c.state.Run != nil || c.state.Ledger.HeadBehind || c.state.TakingDown || c.state.Ledger.Revising())
}

// Idle reports whether no update is in memory, so that dropping the Crawler wastes nothing.
func (c *Crawler) Idle() bool { return c.update == nil }

// Buffered is how many bytes wait in memory to be written to the store.
func (c *Crawler) Buffered() int { return c.writer.Buffered() }

// Head is the channel's head, which the store may not show yet. It is nil without a snapshot.
func (c *Crawler) Head() *snapshot.Head {
	if c.state.Ledger.Head.Current == nil {
		return nil
	}
	return new(c.state.Ledger.Head)
}

// Manifest hands over, once, the JSON of the update that has just ended, in parts. After an update
// that changed nothing it describes the current snapshot with every entry unchanged, though nothing
// was published. It is nil after a failure, and after a scheduled update that nobody asked for.
func (c *Crawler) Manifest() [][]byte {
	if parts := c.ManifestParts(); parts != nil {
		return slices.Collect(parts)
	}
	return nil
}

// ManifestParts is Manifest for a channel whose manifest should never be whole in memory.
func (c *Crawler) ManifestParts() iter.Seq[[]byte] {
	parts := c.manifest
	c.manifest = nil
	return parts
}

func isDamage(err error) bool {
	return errors.Is(err, wire.ErrDamaged) || errors.Is(err, snapshot.ErrMissing)
}
