package scope

import (
	"hash/maphash"
	"net/url"
	"regexp"
	"strings"
)

// Trap is a kind of URL that a site can make up without end.
type Trap string

// The traps.
const (
	Calendar      Trap = "calendar"
	GrowingPath   Trap = "growing-path"
	QueryVariants Trap = "query-variants"
)

// A calendar, or one path with its queries, may have so many URLs that bring nothing new, and a few
// more for each that does. Real archives and forums keep leading to posts and pictures; traps do not.
const (
	calendarAllowance = 120
	queryAllowance    = 1000
	allowancePerFind  = 5
)

// Traps watches one walk of a site. The same links in the same order get the same answers.
type Traps struct {
	scope    *Scope
	calendar family
	// queries are by host and path.
	queries map[string]*family
	// values holds a hash of each path with each name=value that it has had.
	values map[uint64]struct{}
	seed   maphash.Seed
	paths  growth
}

// family counts the URLs of one kind that were let in.
type family struct{ finds, repeats int }

// Traps starts watching a walk.
func (s *Scope) Traps() *Traps {
	return &Traps{scope: s, queries: map[string]*family{}, values: map[uint64]struct{}{}, seed: maphash.MakeSeed()}
}

// Part notes that a page has an image or another part that the walk had not met.
func (t *Traps) Part(url, page string) {
	// A counter's pixel has a new query on every page.
	if !strings.Contains(url, "?") {
		t.credit(page)
	}
}

// Link judges a hyperlink to a page that the walk has not let in yet. Unless it names a trap, it
// counts the page as let in. An include glob that names the URL overrules it.
func (t *Traps) Link(url, page string) Trap {
	if t.scope.Named(url) {
		return ""
	}
	if t.paths.grows(url, page) {
		return GrowingPath
	}
	path, query, _ := strings.Cut(url, "?")
	switch {
	case isCalendar(url) && isCalendar(page):
		return t.calendar.repeat(calendarAllowance, Calendar)
	case query == "":
	case t.bringsValue(path, query, page):
		t.familyOf(path).finds++
	default:
		return t.familyOf(path).repeat(queryAllowance, QueryVariants)
	}
	t.credit(page)
	return ""
}

func (f *family) repeat(allowance int, trap Trap) Trap {
	if f.repeats >= allowance+allowancePerFind*f.finds {
		return trap
	}
	f.repeats++
	return ""
}

func (t *Traps) familyOf(path string) *family {
	if t.queries[path] == nil {
		t.queries[path] = new(family)
	}
	return t.queries[path]
}

func (t *Traps) credit(page string) {
	if isCalendar(page) {
		t.calendar.finds++
	} else if path, query, _ := strings.Cut(page, "?"); query != "" {
		t.familyOf(path).finds++
	}
}

// bringsValue reports whether a query has a value that its path has not had. One with a digit, under
// a name that the linking page has too, is only the next number or session.
func (t *Traps) bringsValue(path, query, page string) (brings bool) {
	_, before, _ := strings.Cut(page, "?")
	before = "&" + before
	for pair := range strings.SplitSeq(query, "&") {
		hash := maphash.String(t.seed, path+"?"+pair)
		if _, seen := t.values[hash]; seen {
			continue
		}
		t.values[hash] = struct{}{}
		name, value, named := strings.Cut(pair, "=")
		if !named {
			name, value = "", pair
		}
		value, _ = url.QueryUnescape(value)
		stepped := strings.ContainsAny(value, "0123456789") && before != "&" && (!named || strings.Contains(before, "&"+name+"="))
		brings = brings || !stepped
	}
	return brings
}

var (
	// A post's address goes on after its date; a calendar's ends with it.
	datePath  = regexp.MustCompile(`\D(19|20)\d\d([-/_.](1[0-2]|0?[1-9]|[wW]\d\d?)([-/_.][0-3]?\d)?|(1[0-2]|0[1-9])([0-3]\d)?)(/|/index\.\w+|\.\w+)?$`)
	dateQuery = regexp.MustCompile(`(?i)=(19|20)\d\d(-|/|%2F)?(1[0-2]|0[1-9])|=(19|20)\d\d(-|/|%2F)\d|(year|(^|&)yr?)=(19|20)\d\d(&|$)`)
)

func isCalendar(url string) bool {
	_, path := split(url)
	if !strings.Contains(path, "20") && !strings.Contains(path, "19") {
		return false
	}
	path, query, _ := strings.Cut(path, "?")
	return datePath.MatchString(path) || dateQuery.MatchString(query)
}
