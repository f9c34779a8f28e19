// Package settings reads an instance's variables. docs/deploy.md describes each.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
)

// Settings are one instance's.
type Settings struct {
	// OwnerToken is empty when nobody is the owner, as is so when the one that was set is a WeakToken.
	OwnerToken  string
	WeakToken   bool
	PublicHosts address.Hosts
	AllowLocal  bool
	// VisitorRendering lets the pages of visitors' channels be drawn too.
	VisitorRendering bool
	// Dev says that the worker runs on a developer's machine, where reads are not rate-limited.
	Dev bool
	// Plan is Cloudflare's, "free" or "paid", or else NoPlan.
	Plan string

	Limits             crawl.Limits
	MaxVisitorChannels int
	// Slice is what one alarm may start.
	Slice crawl.Room
	// A slice starts no fetch after SliceTime, or once it has downloaded SliceBytes.
	SliceTime  time.Duration
	SliceBytes int
	// CheckpointEvery is 0 where the end of a slice is often enough.
	CheckpointEvery time.Duration
	// UpdatesMemory is what the running updates may weigh together, in bytes.
	UpdatesMemory int
	Quotas        Quotas

	variables map[string]string
}

// Quotas are what all channels together may use.
type Quotas struct {
	StorageBytes int
	// DailyWrites bounds KV writes and, apart from them, KV deletes.
	DailyWrites int
	// DailySlices stands for the objects' requests, rows written and running time.
	DailySlices int
}

// NoPlan is the Plan of an instance on a machine of its own.
const NoPlan = "none"

// Unlimited is a quota that is never reached. It can be added to, and JavaScript holds it exactly.
const Unlimited = min(1<<50, math.MaxInt/4)

// Read gives the worker's settings: the plan's defaults, changed by the variables. Its error names each one that is wrong.
func Read(variables map[string]string) (*Settings, error) {
	s := &Settings{
		variables: variables, Limits: crawl.DefaultLimits(),
		SliceTime: time.Minute, SliceBytes: 128 << 20, UpdatesMemory: 20 << 20,
	}
	s.Plan = cmp.Or(strings.ToLower(s.Variable("PLAN")), "free")
	switch s.Plan {
	case "free":
		// 48 of the 50 subrequests, because eight full rounds of six fetches waste no time on a ninth.
		s.Slice = crawl.Room{Fetches: 48, Ops: 300}
		s.Quotas = Quotas{StorageBytes: 1e9, DailyWrites: 1000, DailySlices: 12_000}
	case "paid":
		s.Slice = crawl.Room{Fetches: 1200, Ops: 300}
		s.Quotas = Quotas{StorageBytes: min(20e9, Unlimited), DailyWrites: 33_000, DailySlices: 1_000_000}
		s.Limits.MaxBytes = min(2<<30, Unlimited)
	default:
		return nil, fmt.Errorf(`PLAN must be "free" or "paid", not %q`, s.Plan)
	}
	return s, s.apply()
}

// ReadNative is Read for an ordinary machine, which has no plan's quotas.
func ReadNative(variables map[string]string) (*Settings, error) {
	s := &Settings{
		variables: variables, Plan: NoPlan, Limits: crawl.DefaultLimits(), Slice: crawl.Unlimited,
		SliceTime: 5 * time.Minute, SliceBytes: Unlimited, CheckpointEvery: 5 * time.Second, UpdatesMemory: 100 << 20,
		Quotas: Quotas{StorageBytes: Unlimited, DailyWrites: Unlimited, DailySlices: Unlimited},
	}
	s.Limits.MaxURLs, s.Limits.MaxBody, s.Limits.MaxScan, s.Limits.MaxBytes = 1_000_000, 200<<20, 20<<20, Unlimited
	return s, s.apply()
}

func (s *Settings) apply() error {
	s.OwnerToken, s.PublicHosts = s.Variable("OWNER_TOKEN"), address.ParseHosts(s.Variable("PUBLIC_HOSTS"))
	if s.OwnerToken != "" && CheckToken(s.OwnerToken) != nil {
		s.OwnerToken, s.WeakToken = "", true
	}
	s.MaxVisitorChannels = 100
	return errors.Join(
		s.flag("ALLOW_LOCAL_CHANNELS", &s.AllowLocal),
		s.flag("VISITOR_RENDERING", &s.VisitorRendering),
		s.flag("DEV", &s.Dev),
		s.count("MAX_CDF_BYTES", 1, &s.Limits.MaxSource),
		s.count("MAX_BODY_BYTES", 1, &s.Limits.MaxBody),
		s.count("MAX_SCAN_BYTES", 1, &s.Limits.MaxScan),
		s.count("MAX_CHANNEL_BYTES", 1, &s.Limits.MaxBytes),
		s.count("MAX_URLS", 1, &s.Limits.MaxURLs),
		s.depth("MAX_LEVEL", &s.Limits.MaxLevel),
		s.depth("MAX_NESTING", &s.Limits.MaxNesting),
		s.depth("MAX_REDIRECTS", &s.Limits.MaxRedirects),
		s.count("MAX_VISITOR_CHANNELS", 0, &s.MaxVisitorChannels),
		s.count("SLICE_REQUESTS", 1, &s.Slice.Fetches),
		s.count("MAX_STORAGE_BYTES", 1, &s.Quotas.StorageBytes),
		s.count("MAX_DAILY_WRITES", 1, &s.Quotas.DailyWrites),
		s.count("MAX_DAILY_SLICES", 1, &s.Quotas.DailySlices),
		s.duration("FETCH_TIMEOUT_SECONDS", time.Second, &s.Limits.FetchTimeout),
		s.duration("MIN_INTERVAL_MINUTES", time.Minute, &s.Limits.MinInterval),
		s.duration("KEEP_SUPERSEDED_MINUTES", time.Minute, &s.Limits.Grace),
	)
}

// Variable gives any variable by name, without the white space that pasting leaves around it.
func (s *Settings) Variable(name string) string { return strings.TrimSpace(s.variables[name]) }

// Policy is where a channel's crawl may go.
func (s *Settings) Policy(byVisitor bool) address.Policy {
	return address.Policy{AllowLocal: s.AllowLocal, Restricted: byVisitor, Hosts: s.PublicHosts}
}

// MayDraw reports whether a channel's pages may have their scripts run. Cloudflare has no browser for that.
func (s *Settings) MayDraw(byVisitor bool) bool {
	return s.Plan == NoPlan && (!byVisitor || s.VisitorRendering)
}

// LimitsFor keeps a visitor's channel small enough for two copies of it to fit the visitors' share of the storage.
func (s *Settings) LimitsFor(byVisitor bool) crawl.Limits {
	limits := s.Limits
	if byVisitor {
		limits.MaxBytes = min(limits.MaxBytes, s.Quotas.StorageBytes/10)
	}
	if byVisitor && s.Plan == NoPlan {
		// With no quota to take a share of, a stranger could otherwise fill the disk.
		small := crawl.DefaultLimits()
		limits.MaxBytes, limits.MaxURLs = min(limits.MaxBytes, small.MaxBytes), min(limits.MaxURLs, small.MaxURLs)
		limits.MaxBody, limits.MaxScan = min(limits.MaxBody, small.MaxBody), min(limits.MaxScan, small.MaxScan)
	}
	return limits
}

func (s *Settings) flag(name string, into *bool) error {
	switch text := s.Variable(name); strings.ToLower(text) {
	case "", "0", "false", "no", "off":
	case "1", "true", "yes", "on":
		*into = true
	default:
		return fmt.Errorf("%s must be true or false, not %q", name, text)
	}
	return nil
}

func (s *Settings) count(name string, least int, into *int) error {
	text := s.Variable(name)
	if text == "" {
		return nil
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < least {
		return fmt.Errorf("%s must be a whole number of at least %d, not %q", name, least, text)
	}
	*into = value
	return nil
}

// depth is a count that the crawl keeps in one byte.
func (s *Settings) depth(name string, into *int) error {
	const most = 100
	if s.count(name, 0, into) != nil || *into > most {
		return fmt.Errorf("%s must be a whole number from 0 to %d, not %q", name, most, s.Variable(name))
	}
	return nil
}

func (s *Settings) duration(name string, unit time.Duration, into *time.Duration) error {
	const most = 1e6
	text := s.Variable(name)
	if text == "" {
		return nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if inRange := value >= 0 && value <= most; err != nil || !inRange {
		return fmt.Errorf("%s must be a number from 0 to %d, not %q", name, int(most), text)
	}
	*into = time.Duration(value * float64(unit))
	return nil
}
