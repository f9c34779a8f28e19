package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// env is what every part of an update reads.
type env struct {
	*settings
	run  *run
	past *history
	now  time.Time
	// journalSeed is the first Config.Seed that the journal saw.
	journalSeed uint64
}

// update is one crawl of a channel. It wires the parts together, and decides when the crawl is over.
//
// Answers are turned into records, and their bodies packed, in whatever order they come; only this
// is logged. The walk visits URLs in a fixed order and waits where a record is missing, so its
// result never depends on timing. Resuming is replaying the log and walking again, and so is acting
// on what only a whole walk shows, such as that many pages have become one answer.
type update struct {
	*env
	table    *table
	previous *previous
	log      *eventLog
	budget   *budget
	sites    *sites
	queue    *queue
	files    *files
	recorder *recorder
	dates    *dates
	doubts   *doubts
	resolver *resolver
	fetcher  *fetcher
	reader   *reader

	// plan and walk are nil until the channel has been read, and report until the crawl is over.
	plan   *plan
	walk   *walk
	report *report
}

func loadUpdate(s *settings, j *journal, writer *snapshot.Writer) (*update, error) {
	e := &env{settings: s, run: j.state.Run, past: &j.state.History, journalSeed: j.state.Seed}
	u := &update{env: e, table: newTable(s.Limits), budget: &budget{limits: s.Limits}}
	var err error
	if u.previous, err = loadPrevious(j, u.table, writer); err != nil {
		return nil, err
	}
	u.log = &eventLog{table: u.table, urls: len(u.table.texts)}
	u.sites = &sites{env: e, byOrigin: map[string]*site{}, pauses: j.state.SitePauses}
	u.queue = &queue{table: u.table, sites: u.sites}
	u.files = &files{
		env: e, sites: u.sites, queue: u.queue, log: u.log,
		previous: u.previous.files, known: map[fileKey]*file{}, wanted: map[fileKey]bool{},
	}
	u.recorder = &recorder{env: e, table: u.table, budget: u.budget, log: u.log, writer: writer}
	u.dates = &dates{env: e, table: u.table, distrusted: e.past.DistrustUntil.After(e.run.Started), alarmed: e.past.Held != nil}
	u.doubts = newDoubts(e, u.table)
	u.resolver = &resolver{
		env: e, table: u.table, budget: u.budget, sites: u.sites, queue: u.queue, files: u.files,
		recorder: u.recorder, dates: u.dates, missingOnly: e.past.Throttled,
	}
	u.fetcher = &fetcher{
		env: e, table: u.table, budget: u.budget, sites: u.sites, queue: u.queue, files: u.files,
		recorder: u.recorder, resolver: u.resolver, cookies: &cookieJar{log: u.log},
	}
	u.reader = &reader{env: e, sites: u.sites, files: u.files, journal: j, memory: u.previous.memory}
	if err := j.restoreSpools(writer); err != nil {
		return nil, err
	}
	events, err := j.read(e.run.Log)
	if err != nil {
		return nil, err
	}
	return u, u.log.replay(events, u.recorder, u.files, u.fetcher.cookies)
}

// advance goes as far as the answers so far allow, and leaves a report once the crawl is over. An
// error ends the update.
func (u *update) advance(now time.Time) error {
	u.now = now
	if u.plan == nil {
		if err := u.readChannel(); err != nil || u.plan == nil {
			return err
		}
	}
	for u.report == nil && u.walk.proceed() && u.resolver.failure == nil {
		u.review()
	}
	return u.resolver.failure
}

func (u *update) readChannel() error {
	read, err := u.reader.read()
	if err != nil || read == nil {
		return err
	}
	u.files.dropLarge()
	if u.plan, err = newPlan(u.env, u.table, u.sites, read, u.previous.schedules); err != nil {
		return err
	}
	u.budget.maxPages = u.plan.maxPages()
	u.resolver.plan, u.fetcher.rules = u.plan, u.plan.rules
	u.startWalk()
	return nil
}

func (u *update) startWalk() {
	u.walk = &walk{
		env: u.env, table: u.table, budget: u.budget, sites: u.sites, queue: u.queue, rules: u.plan.rules, resolver: u.resolver,
		judge: &judge{
			env: u.env, table: u.table, rules: u.plan.rules, sites: u.sites, files: u.files,
			resolver: u.resolver, recorder: u.recorder, doubts: u.doubts, cookies: u.fetcher.cookies,
		},
	}
	u.walk.start(u.plan)
}

// review looks at a finished walk, and either gives it more to do or makes the report.
func (u *update) review() {
	if u.resolver.widen() || u.doubts.review() || u.dates.review() {
		u.resolver.reset()
		u.queue.reset()
		u.budget.reset()
		u.startWalk()
		return
	}
	loss := measureLoss(u.env, u.table, u.plan, u.previous, u.budget.reached())
	// What has become of the pages that nothing links to tells a take-down from a notice on every page.
	if (loss.tooGreat() || loss.repeats) && !u.run.Accept && len(loss.unlinked) > 0 {
		u.walk.probe(loss.unlinked)
		return
	}
	// The report, the index and the manifest are built next, and need the memory that only the crawl used.
	u.recorder.bodies, u.plan.pages, u.plan.departed = nil, nil, nil
	for n := range u.table.all() {
		if n.listing.hasStandIn() {
			*n.listing.standIn = source.StandIn{}
		}
	}
	u.report = newReport(u, loss)
	u.walk, u.table.ids = nil, nil
	for n := range u.table.all() {
		n.listing, n.visits = nil, nil
	}
}

func (u *update) progress() Progress {
	return Progress{Done: u.budget.done, Total: u.budget.admitted, Bytes: u.budget.bytes, Requests: u.run.Progress.Requests}
}
