package scope

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

// Every link of a crawl is matched against every glob.
const (
	maxGlobs      = 100
	maxGlobLength = 500
)

// The matcher goes back over each choice in braces, so its time multiplies with them.
var starInBraces = regexp.MustCompile(`\{[^}]*\*`)

// globs are patterns in which * stands for any text, slashes included, and ? for itself.
type globs struct {
	urls, paths []*glob.Pattern
	wholeHost   bool
}

func compile(patterns []string, ownHost string) (compiled globs, err error) {
	if len(patterns) > maxGlobs {
		return compiled, fmt.Errorf("there may be at most %d globs to include, and as many to exclude", maxGlobs)
	}
	for _, typed := range patterns {
		pattern := strings.TrimSpace(typed)
		if path, onHost := strings.CutPrefix(pattern, ownHost+"/"); onHost {
			pattern = "/" + path
		}
		switch {
		case pattern == "" || len(pattern) > maxGlobLength:
			return compiled, fmt.Errorf("a glob must have from 1 to %d characters", maxGlobLength)
		case strings.Count(pattern, "{") > 1 || starInBraces.MatchString(pattern):
			return compiled, fmt.Errorf("the glob %q may have one {a,b}, with no * in it; give several globs instead", typed)
		case strings.Trim(pattern, "/*") == "":
			compiled.wholeHost = true
			continue
		}
		into := &compiled.paths
		if namesHost(pattern) {
			into = &compiled.urls
		}
		for _, form := range expand(pattern) {
			matcher, err := glob.Compile(form)
			if syntax, ok := errors.AsType[*glob.SyntaxError](err); ok {
				return compiled, fmt.Errorf(`the glob %q is not valid: %s; put \ before a bracket that stands for itself`, typed, syntax.Reason)
			} else if err != nil {
				return compiled, err
			}
			*into = append(*into, matcher)
		}
	}
	return compiled, nil
}

func namesHost(pattern string) bool {
	scheme, _, found := strings.Cut(pattern, "://")
	return found && !strings.ContainsAny(scheme, "/?=")
}

// expand lets a pattern start at any name unless it starts at the root, and cover what lies below
// the name that it ends with, as in a .gitignore.
func expand(pattern string) []string {
	switch {
	case namesHost(pattern), pattern[0] == '/', pattern[0] == '*':
	case pattern[0] == '?':
		pattern = "*" + pattern
	default:
		pattern = "*/" + pattern
	}
	pattern = strings.NewReplacer(`\?`, `\?`, "?", `\?`).Replace(pattern)
	endings := []string{"", "[/?&]*"}
	if strings.ContainsAny(pattern[len(pattern)-1:], "*/=") {
		endings = []string{"*"}
	}
	var forms []string
	for _, ending := range endings {
		forms = append(forms, pattern+ending, strings.ReplaceAll(pattern, "/**/", "/")+ending)
	}
	return slices.Compact(forms)
}

func (g *globs) matchURL(url string) bool   { return match(g.urls, url) }
func (g *globs) matchPath(path string) bool { return match(g.paths, path) }

// match also tries the text as an address bar shows it, which is how people type it.
func match(patterns []*glob.Pattern, text string) bool {
	if len(patterns) == 0 {
		return false
	}
	shown, err := url.PathUnescape(text)
	return slices.ContainsFunc(patterns, func(p *glob.Pattern) bool {
		return p.Match(text) || err == nil && shown != text && p.Match(shown)
	})
}
