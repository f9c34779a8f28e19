package channels

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/platform"
)

var errOnlyLooking = errors.New("nothing is to be stored")

// Peek fetches a channel's file and gives it to look, which may be called several times, as a source.Reader is.
// It is the start of a crawl that goes no further, so addresses, robots.txt, redirects and credentials follow the
// same rules. Nothing is stored.
func (v *Service) Peek(env *platform.Env, record Record, look func(*source.File, source.Origin) error) error {
	crawlConfig, err := record.crawlConfig(v.settings)
	if err != nil {
		return err
	}
	seen := false
	crawlConfig.Journal = scratchJournal{}
	crawlConfig.Read = func(file *source.File, origin source.Origin) (*source.Reading, error) {
		err := look(file, origin)
		seen = err == nil
		return nil, cmp.Or(err, errOnlyLooking)
	}
	crawler, err := crawl.Open(crawlConfig)
	if err != nil {
		return err
	}
	jobs := env.Fetcher.Open(crawlConfig)
	defer jobs.Close()
	run := newRun(env, v.settings, jobs, 0)
	run.Crawler = func() *crawl.Crawler { return crawler }
	run.Permit = func(ops []snapshot.Op) []error { return slices.Repeat([]error{errOnlyLooking}, len(ops)) }
	if err := run.Do(env.Context); err != nil {
		return err
	}
	status := crawler.Status()
	if seen && status.State == api.Failed {
		return nil
	}
	return &api.Problem{
		Status: http.StatusBadGateway, NeedsLogin: status.NeedsLogin,
		Detail: cmp.Or(status.LastError, status.Waiting, "The channel is in more files than one request may fetch."),
	}
}
