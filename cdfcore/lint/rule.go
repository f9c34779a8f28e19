// Package lint finds the faults in a channel file, and repairs those whose repair is certain.
package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	// Error means that the channel will not do what its author meant.
	Error Severity = "error"
	// Warning means that it will work here, but perhaps not in every client or not as well as it could.
	Warning Severity = "warning"
	// Note marks advice, and quirks that every reader accepts.
	Note Severity = "note"
)

// Profile is a set of further rules that apply on request.
type Profile string

// The profiles.
const (
	IE4       Profile = "ie4"
	Netcaster Profile = "netcaster"
	XML       Profile = "xml"
	Guide     Profile = "guide"
)

// Profiles lists them all.
var Profiles = []Profile{IE4, Netcaster, XML, Guide}

// ParseProfiles reads profile names, each of which may be a list separated by commas.
func ParseProfiles(names ...string) (profiles []Profile, err error) {
	for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
		profile := Profile(strings.ToLower(strings.TrimSpace(name)))
		if slices.Contains(Profiles, profile) {
			profiles = append(profiles, profile)
		} else if profile != "" {
			return nil, fmt.Errorf("there is no profile %q: choose ie4, netcaster, xml or guide", name)
		}
	}
	return profiles, nil
}

// Rule is one check, with all that the reference says about it.
type Rule struct {
	ID       string
	Severity Severity
	// Profile is empty for a rule that always applies.
	Profile Profile
	// Group is the heading that the reference lists it under.
	Group       string
	Explanation string
	// Bad is a file in which the rule fires, and Good the same file put right. Both are taken to be
	// published at ExampleURL.
	Bad, Good string
	// Fix says what the repair does. It is empty for a rule that has none.
	Fix string

	// malformed marks what XML forbids; the xml profile makes it an error.
	malformed bool

	// A rule has one of the following ways to look at a file.
	problem      syntax.ProblemKind
	message      string
	namesSubject bool
	file         func(*checker)
	node         func(*checker, *cdfcore.Node)
	// element sees those with the given names or, with none, every known element.
	element func(*checker, *syntax.Element)
	names   []string
	// unusual sees each element or attribute whose name is unknown or not final. For an element, the attribute is nil.
	unusual func(*checker, *syntax.Element, *syntax.Attr)
	// attribute sees those of the given types.
	attribute func(*checker, *syntax.Element, *syntax.Attr)
	types     []vocabulary.Type
	// wholeURL sees each URL that has a scheme or a host of its own. It is zero if it does not parse.
	wholeURL func(*checker, *syntax.Attr, weburl.URL)
}

// ExampleURL is where the rules' examples are taken to be published.
const ExampleURL = "https://example.com/news.cdf"

// Rules is every rule, in the order of the reference.
var Rules = slices.Concat(
	group("Files and encodings", fileRules),
	group("Syntax", syntaxRules),
	group("Names", nameRules),
	group("Structure", structureRules),
	group("Values", valueRules),
	group("URLs", urlRules),
	group("Titles, logos and depth", contentRules),
	group("Schedules", scheduleRules),
	group("Logging and login", loggingRules),
	group("Desktop items, screen savers and software", usageRules),
	group("Profiles", profileRules),
	group("The live site", liveRules),
)

func group(heading string, rules []*Rule) []*Rule {
	for _, rule := range rules {
		rule.Group, rule.namesSubject = heading, strings.Contains(rule.message, "{}")
	}
	return rules
}

// Lookup finds a rule by its id. It is nil for an unknown one.
func Lookup(id string) *Rule {
	if i := slices.IndexFunc(Rules, func(rule *Rule) bool { return rule.ID == id }); i >= 0 {
		return Rules[i]
	}
	return nil
}

// Traits sums a rule up, as in "error, profile xml, has a fix".
func (r *Rule) Traits() string {
	traits := string(r.Severity)
	if r.Profile != "" {
		traits += ", profile " + string(r.Profile)
	}
	if r.Fix != "" {
		traits += ", has a fix"
	}
	return traits
}

// ShowExample makes an example fit to print. The only byte in any of them that is not UTF-8 is a windows-1252 é.
func ShowExample(example string) string {
	return strings.ToValidUTF8(strings.Trim(strings.TrimSuffix(example, "\n"), "\uFEFF"), "é")
}

// within makes an example file of the lines.
func within(lines ...string) string { return root(`HREF="index.html"`, lines...) }

func root(attributes string, lines ...string) string {
	if len(lines) == 0 {
		return "<CHANNEL " + attributes + "/>\n"
	}
	return "<CHANNEL " + attributes + ">\n  " + strings.Join(lines, "\n  ") + "\n</CHANNEL>\n"
}
