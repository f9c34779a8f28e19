package crawl

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/scope"
	"github.com/channelbar/channelbar/internal/core/words"
)

// Agent is the name that robots.txt addresses the crawler by.
const Agent = "Channelbar"

// UserAgent is sent with every request.
const UserAgent = "Mozilla/5.0 (compatible; " + Agent + "/1.0)"

// maxURL is the length of the longest URL that is requested.
const maxURL = 8 << 10

// maxIntervalMinutes is ten years.
const maxIntervalMinutes = 10 * 366 * 24 * 60

var (
	// ErrNotAllowed is wrapped by Check's error for a URL that the address policy refuses.
	ErrNotAllowed = errors.New("this channel may not be fetched")
	// ErrTooLarge is wrapped by Check's error for a Source past the limit.
	ErrTooLarge = errors.New("the channel file is too large")
)

// Address is the channel's URL in normal form, without userinfo or fragment; zero if it is invalid.
func (s Subscription) Address() weburl.URL {
	u, _ := weburl.Parse(s.URL)
	return bare(u)
}

// bare is the URL as it is requested and recorded.
func bare(u weburl.URL) weburl.URL { return u.WithoutFragment().WithoutUserinfo() }

// HasCredentials reports whether a name or password was given, in the URL or beside it.
func (s Subscription) HasCredentials() bool {
	name, password := s.credentials()
	return name != "" || password != ""
}

func (s Subscription) credentials() (name, password string) {
	if s.Username != "" || s.Password != "" {
		return s.Username, s.Password
	}
	u, _ := weburl.Parse(s.URL)
	name, password, _ = u.Userinfo()
	return name, password
}

// Check says why a subscription cannot be accepted, in a sentence that repeats no credentials.
func Check(s Subscription, limits Limits, policy address.Policy) error {
	u := s.Address()
	if !u.IsWeb() || len(u.String()) > maxURL {
		return errors.New("the channel's address must be a whole http or https URL, such as https://example.com/news.cdf")
	}
	switch policy.For(u).Check(u, true) {
	case snapshot.ReasonAddress:
		return fmt.Errorf("%w: %s is a private or local address", ErrNotAllowed, u.Hostname())
	case snapshot.ReasonHostNotAllowed:
		return fmt.Errorf("%w: this instance does not carry channels on %s for visitors", ErrNotAllowed, u.Host())
	}
	if len(s.Source) > limits.MaxSource {
		return fmt.Errorf("%w: the limit is %s", ErrTooLarge, words.Size(limits.MaxSource))
	}
	if err := s.checkCredentials(); err != nil {
		return err
	}
	return checkOverrides(s.Overrides, limits)
}

func (s Subscription) checkCredentials() error {
	name, _ := s.credentials()
	switch u := s.Address(); {
	case !s.HasCredentials():
		return nil
	case s.Public:
		return errors.New("a channel that needs a name and password cannot be public")
	case u.Scheme() != "https" && !address.IsLoopback(u):
		return errors.New("a name and password are sent only over HTTPS, and this channel's address is plain HTTP")
	case strings.Contains(name, ":"):
		return errors.New("a user name for Basic authentication cannot hold a colon")
	}
	return nil
}

func checkOverrides(o Overrides, limits Limits) error {
	least := limits.MinInterval.Minutes()
	switch inRange := o.IntervalMinutes >= least && o.IntervalMinutes <= maxIntervalMinutes; {
	case o.IntervalMinutes != 0 && !inRange:
		return fmt.Errorf("the interval must be at least %g minutes and at most ten years", least)
	case o.Level != nil && (*o.Level < 0 || *o.Level > maxLevels):
		return fmt.Errorf("the level must be from 0 to %d", maxLevels)
	case o.MaxBytes < 0 || o.MaxBytes > limits.MaxBytes:
		return fmt.Errorf("the size limit must be from 1 to %d bytes (%s)", limits.MaxBytes, words.Size(limits.MaxBytes))
	case !slices.Contains([]string{"", "auto", "always", "never"}, o.Render):
		return fmt.Errorf(`"render" must be auto, always or never, not %.40q`, o.Render)
	}
	if _, err := source.ParseMeaning(o.As); err != nil {
		return err
	}
	return scope.Check(o.Include, o.Exclude)
}

// settings is a Config with its defaults filled in and its URL taken apart.
type settings struct {
	Config
	url           weburl.URL
	guard         address.Guard
	authorization string
}

// newSettings refuses only what can never work. A channel that a tightened policy or limit no
// longer admits must still open, to fail its updates by name and to be deleted.
func newSettings(config Config) (*settings, error) {
	sub := config.Subscription
	s := &settings{Config: config, url: sub.Address()}
	if !s.url.IsWeb() {
		return nil, Check(sub, config.Limits, config.Policy)
	}
	if config.Limits.InFlight < 1 {
		return nil, errors.New("the crawl's limits allow no request; start from DefaultLimits")
	}
	if err := sub.checkCredentials(); err != nil {
		return nil, err
	}
	s.guard = config.Policy.For(s.url)
	if name, password := sub.credentials(); sub.HasCredentials() {
		s.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password))
	}
	if sub.MaxBytes > 0 {
		s.Limits.MaxBytes = min(s.Limits.MaxBytes, sub.MaxBytes)
	}
	if s.Read == nil {
		s.Read = source.ReadCDF
	}
	if s.CopyPath == nil {
		s.CopyPath = func(string, string) string { return "" }
	}
	return s, nil
}

// nextMoment is when a schedule's own moment comes, unless the subscriber's interval replaces it.
func (s *settings) nextMoment(past *history, scheduled time.Time) time.Time {
	if s.Subscription.IntervalMinutes == 0 || past.Refreshed.IsZero() {
		return scheduled
	}
	return past.Refreshed.Add(time.Duration(s.Subscription.IntervalMinutes * float64(time.Minute)))
}

// level is how many hyperlinks to follow from a node that asks for so many.
func (s *settings) level(asked int) int {
	if s.Subscription.Level != nil {
		return max(0, min(*s.Subscription.Level, maxLevels))
	}
	return max(0, min(asked, s.Limits.MaxLevel))
}

func (s *settings) draws() bool { return s.Draws && s.Subscription.Render != "never" }

func (s *settings) sourceRequest() source.Request {
	sub := s.Subscription
	return source.Request{
		As: source.Meaning(sub.As), Asker: s.Asker, Cookies: s.Requests.Cookies, Enclosures: sub.Enclosures,
		Include: sub.Include, Exclude: sub.Exclude, MaxURLs: s.Limits.MaxURLs,
	}
}

// digest changes with whatever the subscriber sets that changes the copy or its windows. It leaves
// the password out, because it is stored. Options that are not set add nothing to it, so that a new
// kind of option does not start an update of every channel.
func (s *settings) digest() string {
	sub, level := s.Subscription, -1
	if sub.Level != nil {
		level = *sub.Level
	}
	name, _ := sub.credentials()
	text := fmt.Appendln(nil, s.url, sub.Public, level, sub.MaxBytes, name, sub.Source, s.Zone.String())
	if sub.As != "" || len(sub.Include)+len(sub.Exclude) > 0 || sub.Enclosures || sub.Render != "" {
		text = fmt.Appendf(text, "%q %q %q %v %q", sub.As, sub.Include, sub.Exclude, sub.Enclosures, sub.Render)
	}
	return shortDigest(text)
}

// scopeDigest changes with the options by which a subscriber may mean to make a copy smaller.
func (s *settings) scopeDigest() string {
	sub := s.Subscription
	return shortDigest(fmt.Appendf(nil, "%v %d %q %q %q %v %d %d %v",
		sub.Level != nil, s.level(0), sub.As, sub.Include, sub.Exclude, sub.Enclosures, s.Limits.MaxBytes, s.Limits.MaxURLs, s.PagesOnly))
}

func shortDigest(text []byte) string {
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}
