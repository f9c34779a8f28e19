package host

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/wasm/crawler/internal/device"
	"github.com/channelbar/channelbar/wasm/internal/crawler"
)

const (
	// A trial is the crawl of a text that has not been published. It is kept in memory only, and shown
	// under a folder of its own.
	trialPrefix = "trial-"
	trialFolder = "trial/"

	subscriptionVersion = 1
	defaultMaxBytes     = 200 << 20
	mostMaxBytes        = 2 << 30
)

const corsRemedy = "Its publisher can send the header Access-Control-Allow-Origin: *, or put a reader on the site itself with channelbar publish."

var errAbsent = api.Problemf(statusNotFound, "There is no such channel on this device.")

// subscription is what is stored of a channel beside its journal and its snapshots.
type subscription struct {
	Version int                `json:"version"`
	Wish    crawl.Subscription `json:"wish"`
	// Status is as it was last saved, which spares opening the journal to answer for it.
	Status api.Status `json:"status"`
}

func newID(wish crawl.Subscription) string {
	prefix, name := crawler.IDPrefix, wish.Address().String()
	if wish.Source != "" {
		prefix, name = trialPrefix, strconv.FormatUint(rand.Uint64(), 10)
	}
	sum := sha256.Sum256([]byte(name))
	return prefix + hex.EncodeToString(sum[:10])
}

func load(id string) (*subscription, error) {
	data, err := device.Store(id).Get(" subscription")
	if errors.Is(err, snapshot.ErrMissing) {
		return nil, errAbsent
	} else if err != nil {
		return nil, err
	}
	s := new(subscription)
	return s, snapshot.DecodeVersioned(data, subscriptionVersion, s)
}

func (s *subscription) save() error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return device.Store(s.Status.ID).Put(" subscription", data)
}

func (h *Host) copyOf(id string) replay.Copy {
	if strings.HasPrefix(id, trialPrefix) {
		return replay.Copy(id).Under(h.site.Path() + trialFolder)
	}
	return replay.Copy(id).Under(h.site.Path())
}

func limitsFor(wish crawl.Subscription) crawl.Limits {
	limits := crawl.DefaultLimits()
	limits.MaxBytes = min(cmp.Or(wish.MaxBytes, defaultMaxBytes), mostMaxBytes)
	// The browser keeps to its own number of connections, and fills them while the crawl reads a page.
	limits.InFlight = 16
	return limits
}

// policyFor keeps a link on a public page from sending the browser about its own network.
func (h *Host) policyFor(wish crawl.Subscription) address.Policy {
	local := address.Policy{}.For(h.site).Check(h.site, true) != ""
	return address.Policy{AllowLocal: local || wish.Address().Origin() == h.site.Origin()}
}

func (h *Host) check(wish crawl.Subscription) error {
	if wish.HasCredentials() {
		return api.Problemf(statusBadRequest, "A crawl in the browser sends no name or password. That takes an instance, or the command line.")
	}
	if err := crawl.Check(wish, limitsFor(wish), h.policyFor(wish)); err != nil {
		return &api.Problem{Status: statusBadRequest, Detail: api.Sentence(err.Error())}
	}
	return nil
}

// open must be called under the channel's lock, and the crawler dropped with it.
func (h *Host) open(s *subscription) (*crawl.Crawler, error) { return crawl.Open(h.config(s)) }

func (h *Host) config(s *subscription) crawl.Config {
	id := s.Status.ID
	return crawl.Config{
		ID: id, Subscription: s.Wish, Limits: limitsFor(s.Wish), Policy: h.policyFor(s.Wish), Asker: source.Owner,
		Journal: device.Store(id + " journal "), CopyPath: h.copyOf(id).EntryPath, Seed: rand.Uint64(), Zone: time.Local,
		Read: func(file *source.File, origin source.Origin) (*source.Reading, error) {
			reading, err := importer.ForCrawl(file, origin)
			if err == nil {
				s.Status.Abstract, s.Status.Schedule = strings.Clone(reading.Channel.Abstract), reading.Channel.Schedule.Sentence()
			}
			return reading, err
		},
	}
}

// describe brings the status up to date.
func (s *subscription) describe(c *crawl.Crawler) {
	own, status := c.Status(), &s.Status
	status.URL, status.Title, status.Overrides = s.Wish.Address().String(), own.Title, s.Wish.Overrides
	status.State, status.Progress = own.State, api.Progress{Done: own.Progress.Done, Total: own.Progress.Total, Bytes: own.Progress.Bytes}
	status.LastChecked, status.NextUpdate, status.LastError, status.Waiting = own.LastChecked, own.NextUpdate, own.LastError, own.Waiting
	if refusal := strings.Trim(snapshot.ReasonCrossOrigin.Sentence()[1:], "."); own.State == api.Failed && strings.Contains(own.LastError, refusal) {
		status.LastError = strings.TrimSuffix(own.LastError, ".") + ". " + corsRemedy
	}
	status.MovedTo, status.Held, status.Notices = own.MovedTo, own.Held, own.Notices
	status.Snapshot, status.Entries, status.Bytes, status.StorageBytes = own.Snapshot, own.Entries, own.Bytes, own.StoredBytes
	if head := c.Head(); head != nil {
		status.CrawledAt = head.Current.CrawledAt
	}
}
