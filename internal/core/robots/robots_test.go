package robots_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/robots"
)

func TestRules(t *testing.T) {
	for _, test := range []struct {
		text, path string
		allowed    bool
	}{
		{"User-agent: *\nDisallow: /a", "/ab", false},
		{"User-agent: *\nDisallow:", "/a", true},
		{"User-agent: *\nDisallow: /", "/robots.txt", true},
		{"User-agent: *\nDisallow: /a\nAllow: /a", "/a", true},
		{"User-agent: *\nAllow: /a\nDisallow: /a/*.gif$", "/a/b/i.gif", false},
		{"User-agent: *\nAllow: /a\nDisallow: /a/*.gif$", "/a/b/i.gif?x", true},
		{"User-agent: *\nDisallow: /\nUser-agent: channelbar/2\nDisallow:", "/a", true},
		{"User-agent: Channelbar\nDisallow: /a\nUser-agent: x\nDisallow: /\nUser-agent: Channelbar\nDisallow: /b", "/b", false},
		{"User-agent: *\nDisallow: /~ann", "/%7eann/", false},
		{"User-agent: *\nDisallow: /a%2fb", "/a/b", true},
		{"User-agent: *\nDisallow: /a b", "/a%20b", false},
		{"User-agent: *\nDisallow: /é", "/%c3%a9", false},
		{"User-agent: *\nDisallow: /100%", "/100%", false},
		{"<html>Not found</html>", "/a", true},
		{"User-agent: *\n" + strings.Repeat("#\n", robots.MaxSize/2-13) + "Disallow: /cut-short", "/cut", true},
	} {
		if got := robots.Parse(test.text, "Channelbar").Allows(test.path); got != test.allowed {
			t.Errorf("%.80q allows %s: %v", test.text, test.path, got)
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"User-agent: *\nCrawl-delay: 0.5":                                                 500 * time.Millisecond,
		"User-agent: *\ncrawl-delay: 1e99":                                                robots.MaxDelay,
		"User-agent: *\nCrawl-delay: NaN":                                                 0,
		"User-agent: other\nCrawl-delay: 9":                                               0,
		"User-agent: *\nCrawl-delay: 9\nAllow: /\nUser-agent: Channelbar\nCrawl-delay: 2": 2 * time.Second,
		"User-agent: other\nCrawl-delay: 9\n\nUser-agent: *\nDisallow: /x":                0,
	} {
		if got := robots.Parse(text, "Channelbar").Delay; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func FuzzStringKeepsTheRules(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*b$\nAllow: /%7Ea é\nCrawl-delay: 3", "/a%20b")
	f.Fuzz(func(t *testing.T, text, path string) {
		rules := robots.Parse(text, "Channelbar")
		if again := robots.Parse(rules.String(), "Channelbar"); again.Allows(path) != rules.Allows(path) {
			t.Errorf("%q and %q differ on %q", text, rules, path)
		}
	})
}

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	field  = regexp.MustCompile(`(robotstxt|testurl|useragent|expected_outcome|additional_explanation):\s*((?:` + quoted.String() + `\s*)+|\w+)`)
)

func unquote(t *testing.T, value string) string {
	var text strings.Builder
	for _, part := range quoted.FindAllString(value, -1) {
		plain, err := strconv.Unquote(strings.ReplaceAll(part, `\'`, `'`))
		if err != nil {
			t.Fatalf("%s: %v", part, err)
		}
		text.WriteString(plain)
	}
	return text.String()
}

// differences are the cases, by file and URL, in which this package disagrees on purpose.
var differences = []string{
	// An empty string is not a URL, so the crawl never asks about one.
	"empty-string.textproto ",
	// Google takes "Allow: /d/index.html" to allow "/d/" too. RFC 9309 does not.
	"index-page.textproto http://foo.com/allowed-slash/",
	// These expect a URL with a raw "ツ" not to match. The crawl encodes it first, as a browser does.
	"non-ascii-paths.textproto http://foo.bar/foo/bar/ツ",
	"non-ascii-paths.textproto http://foo.bar/foo/bar/ツ",
	// This expects "%62%61%7A" not to match "baz". Section 2.2.2 of RFC 9309 says that it does.
	"non-ascii-paths.textproto http://foo.bar/foo/bar/baz",
}

// TestCorpus runs the cases of google/robotstxt-spec-test.
func TestCorpus(t *testing.T) {
	corpus := os.Getenv("CHANNELBAR_CORPUS")
	if corpus == "" {
		t.Skip("CHANNELBAR_CORPUS is not set")
	}
	names, _ := filepath.Glob(filepath.Join(corpus, "robotstxt", "*.textproto"))
	cases := 0
	var differing []string
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		values := map[string]string{}
		for _, match := range field.FindAllStringSubmatch(string(data), -1) {
			if values[match[1]] = unquote(t, match[2]); match[1] != "expected_outcome" {
				continue
			}
			cases++
			url, _ := weburl.Parse(values["testurl"])
			if robots.Parse(values["robotstxt"], values["useragent"]).Allows(url.RequestURI()) != (match[2] == "ALLOWED") {
				differing = append(differing, filepath.Base(name)+" "+values["testurl"])
			}
		}
	}
	if cases == 0 || !slices.Equal(differing, differences) {
		t.Errorf("of %d cases, these differ:\n%s", cases, strings.Join(differing, "\n"))
	}
	t.Log(cases, "cases")
}
