package crawl

import (
	"crypto/sha256"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/internal/cookies"
	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// update is one crawl of a channel. It has two halves that only share the nodes' records.
//
// Answers are turned into records, and their bodies packed, in whatever order they come; only this
// is logged. The walk visits URLs in a fixed order and waits where a record is missing, so its
// result never depends on timing, and resuming is replaying the log and walking again.
type update struct {
	*settings
	journal *journal
	run     *run
	writer  *snapshot.Writer
	now     time.Time

	urls  urlTable
	nodes []*node
	sites map[string]*site
	jar   cookies.Jar
	// bodies finds a body that is stored already. It is built when first needed.
	bodies map[[sha256.Size]byte]snapshot.Ref

	archive archive
	files   files
	reading
	walk
	fetching

	// log holds the events since the last checkpoint, at which loggedURLs were known.
	log        wire.Writer
	loggedURLs int

	draft    *snapshot.Draft
	troubles troubles
	// failure ends the update, and failedAt is the origin to blame.
	failure    error
	failedAt   string
	needsLogin bool
}

// node is a URL that has a record, or is to get one.
type node struct {
	id   urlID
	site *site
	// old is the last update's record, and record this one's once it is known.
	old, record *record
	listing     *listing
	// due says that a schedule that governs the URL has come round.
	due bool
	// declined marks a URL that the channel lists only with PRECACHE="NO".
	declined bool

	// visits are the ways in which the walk has reached the URL, none of which covers a later one.
	visits []visit
	// settled says that the walk has dealt with it, and entry is then its place in the snapshot, from 1.
	settled bool
	entry   int32

	// order is its turn to be fetched, from 1; guess is how it is expected to be reached.
	order           int32
	guess           visit
	cleared, flying bool
	retries         int8
	// revisited says that it has been asked for a second time, after a circle of redirects.
	revisited bool
	// ahead is the size of an answer that the walk has not come to yet.
	ahead int32
}

func loadUpdate(s *settings, j *journal, writer *snapshot.Writer) (*update, error) {
	u := &update{
		settings: s, journal: j, run: j.state.Run, writer: writer,
		urls:  urlTable{ids: map[string]urlID{}},
		sites: map[string]*site{},
		files: files{known: map[fileKey]*file{}, wanted: map[fileKey]bool{}},
	}
	u.timetable = timetable{zone: s.Zone, seed: j.state.Seed, schedules: map[string]*schedule.Schedule{}}
	for _, step := range []func() error{u.loadArchive, func() error { return j.restoreSpools(writer) }, u.replayLog} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return u, nil
}

// advance reads the channel and walks as far as the answers so far allow. An error ends the update.
func (u *update) advance(now time.Time) error {
	u.now = now
	if !u.listed {
		u.readChannel()
	}
	for u.failure == nil && u.step() {
	}
	return u.failure
}

func (u *update) walked() bool { return u.listed && u.head == len(u.queue) }

func (u *update) progress() Progress {
	return Progress{Done: len(u.settledNodes), Total: u.admitted, Bytes: u.bytes, Requests: u.run.Progress.Requests}
}

// peek is nil for a URL that has only been mentioned.
func (u *update) peek(id urlID) *node {
	if int(id) < len(u.nodes) {
		return u.nodes[id]
	}
	return nil
}

func (u *update) node(id urlID) *node {
	u.nodes = grownTo(u.nodes, id)
	if u.nodes[id] == nil {
		u.nodes[id] = &node{id: id}
	}
	return u.nodes[id]
}

// grownTo makes a slice that is indexed by URL long enough for id.
func grownTo[T any](s []T, id urlID) []T {
	if missing := int(id) + 1 - len(s); missing > 0 {
		return append(s, make([]T, missing)...)
	}
	return s
}
