// Package robots reads robots.txt (RFC 9309) once, into the rules for one crawler.
//
// Parsing and pattern matching are grobotstxt's, a port of Google's reader. Its own matcher parses
// the file again for every URL and does not know Crawl-delay, which is what this package adds.
package robots

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jimsmart/grobotstxt"
)

// MaxSize is how much of a file is read; RFC 9309 asks for 500 KiB at least.
const MaxSize = 512 << 10

// MaxDelay caps Crawl-delay.
const MaxDelay = time.Hour

// Rules are what one robots.txt asks of one crawler. The zero value allows everything.
type Rules struct {
	// Delay is the least time between requests.
	Delay time.Duration
	// Sitemaps are the addresses on the Sitemap lines, which belong to no group.
	Sitemaps []string
	// rules are in order of precedence.
	rules []rule
}

type rule struct {
	allow   bool
	pattern string
	// literal is the pattern up to its first special character.
	literal string
}

// Parse reads the groups for the agent or, if there is none, those for "*".
func Parse(text, agent string) Rules {
	if len(text) > MaxSize {
		text = text[:strings.LastIndexAny(text[:MaxSize], "\r\n")+1]
	}
	g := groups{agent: agent}
	grobotstxt.Parse(text, &g)
	chosen := g.forAll
	if g.named {
		chosen = g.forAgent
	}
	chosen.Sitemaps = g.sitemaps
	slices.SortStableFunc(chosen.rules, func(a, b rule) int { return b.precedence() - a.precedence() })
	return chosen
}

// precedence puts longer patterns first and, among equals, Allow.
func (r rule) precedence() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

// Allows reports whether a path, with its query, may be requested.
func (r Rules) Allows(path string) bool {
	if len(r.rules) == 0 || path == "/robots.txt" {
		return true
	}
	path = normalEscapes(path)
	for _, rule := range r.rules {
		if strings.HasPrefix(path, rule.literal) && (rule.literal == rule.pattern || grobotstxt.Matches(path, rule.pattern)) {
			return rule.allow
		}
	}
	return true
}

// String is a robots.txt that has only these rules, for any agent.
func (r Rules) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "User-agent: *\nCrawl-delay: %g\n", r.Delay.Seconds())
	for _, rule := range r.rules {
		directive := "Disallow"
		if rule.allow {
			directive = "Allow"
		}
		fmt.Fprintf(&text, "%s: %s\n", directive, rule.pattern)
	}
	for _, url := range r.Sitemaps {
		fmt.Fprintf(&text, "Sitemap: %s\n", url)
	}
	return text.String()
}

// normalEscapes decodes what need not be escaped and writes other escapes in upper case, so that
// "/%7euser" and "/~user" compare equal (RFC 9309, section 2.2.2).
func normalEscapes(s string) string {
	if !strings.ContainsAny(s, "% ") {
		return s
	}
	s = strings.ReplaceAll(s, " ", "%20")
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != '%' || i+2 >= len(s) {
			out = append(out, s[i])
		} else if c, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err != nil {
			out = append(out, s[i])
		} else if i += 2; strings.IndexByte(unreserved, byte(c)) >= 0 {
			out = append(out, byte(c))
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}

const (
	tokenBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"
	unreserved = tokenBytes + "0123456789.~"
)

// groups collects rules from grobotstxt's parser.
type groups struct {
	agent            string
	forAgent, forAll Rules
	sitemaps         []string
	// named says that some group names the agent; the other flags describe the current group.
	named, toAgent, toAll, hasRules bool
}

func (g *groups) HandleUserAgent(_ int, name string) {
	if g.hasRules {
		g.toAgent, g.toAll, g.hasRules = false, false, false
	}
	token := name[:len(name)-len(strings.TrimLeft(name, tokenBytes))]
	if strings.EqualFold(token, g.agent) {
		g.named, g.toAgent = true, true
	} else if name == "*" || strings.HasPrefix(name, "* ") {
		g.toAll = true
	}
}

func (g *groups) HandleAllow(_ int, pattern string)    { g.add(true, pattern) }
func (g *groups) HandleDisallow(_ int, pattern string) { g.add(false, pattern) }

func (g *groups) add(allow bool, pattern string) {
	g.hasRules = true
	if pattern == "" {
		return
	}
	pattern = normalEscapes(pattern)
	literal := pattern
	if special := strings.IndexAny(pattern, "*$"); special >= 0 {
		literal = pattern[:special]
	}
	g.each(func(r *Rules) { r.rules = append(r.rules, rule{allow, pattern, literal}) })
}

func (g *groups) HandleUnknownAction(_ int, name, value string) {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 && strings.EqualFold(name, "crawl-delay") {
		g.each(func(r *Rules) { r.Delay = time.Duration(min(seconds, MaxDelay.Seconds()) * float64(time.Second)) })
	}
}

func (g *groups) each(change func(*Rules)) {
	if g.toAgent {
		change(&g.forAgent)
	}
	if g.toAll {
		change(&g.forAll)
	}
}

func (g *groups) HandleSitemap(_ int, url string) { g.sitemaps = append(g.sitemaps, url) }

func (*groups) HandleRobotsStart() {}
func (*groups) HandleRobotsEnd()   {}
