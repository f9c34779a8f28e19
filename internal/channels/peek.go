package channels

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/internal/settings"
)

var errOnlyLooking = errors.New("nothing is to be stored")

// Peek fetches a channel's file and gives it to look, which may be called several times, as a source.Reader is.
// It is the start of a crawl that goes no further, so addresses, robots.txt, redirects and credentials follow the
// same rules. Nothing is stored.
func Peek(h host.Host, config *settings.Settings, record Record, look func(*source.File, source.Origin) error) error {
	crawlConfig, err := record.crawlConfig(config)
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
	never := func() bool { return false }
	run := slice{
		host: h, crawler: func() *crawl.Crawler { return crawler },
		room: config.Slice, timeout: config.Limits.FetchTimeout, maxScan: config.Limits.MaxScan,
		charge:    func(_, _ directory.Spending) (directory.Grant, error) { return directory.Grant{}, errOnlyLooking },
		abandoned: never, crowded: never,
	}
	if err := run.run(); err != nil {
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
