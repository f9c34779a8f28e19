package site

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// headerRule is one block of Cloudflare's _headers file.
type headerRule struct {
	path  *regexp.Regexp
	lines []string
}

// redirectRule is one line of Cloudflare's _redirects file. With status 200 the target is served in place.
type redirectRule struct {
	path   *regexp.Regexp
	to     string
	status int
}

var placeholder = regexp.MustCompile(`:[A-Za-z]\w*`)

// compilePath reads a pattern in which * matches anything, and :name anything but a slash.
func compilePath(pattern string) *regexp.Regexp {
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	return regexp.MustCompile("^" + placeholder.ReplaceAllString(expression, "[^/]+") + "$")
}

func parseHeaders(text string) (rules []headerRule) {
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "/"):
			rules = append(rules, headerRule{path: compilePath(line)})
		case line != "" && line[0] != '#' && len(rules) > 0:
			last := &rules[len(rules)-1]
			last.lines = append(last.lines, line)
		}
	}
	return rules
}

// applyHeaders replaces a default value, adds to that of an earlier rule, and removes a header named after "! ".
func applyHeaders(rules []headerRule, path string, header http.Header) {
	fromRules := http.Header{}
	for _, rule := range rules {
		if !rule.path.MatchString(path) {
			continue
		}
		for _, line := range rule.lines {
			if name, removes := strings.CutPrefix(line, "! "); removes {
				header.Del(name)
				fromRules.Del(name)
			} else if name, value, found := strings.Cut(line, ":"); found {
				fromRules.Add(name, strings.TrimSpace(value))
			}
		}
	}
	for name, values := range fromRules {
		header.Set(name, strings.Join(values, ", "))
	}
}

func parseRedirects(text string) (rules []redirectRule) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 2 || !strings.HasPrefix(fields[0], "/") {
			continue
		}
		status, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil {
			status = http.StatusFound
		}
		rules = append(rules, redirectRule{compilePath(fields[0]), fields[1], status})
	}
	return rules
}

func findRedirect(rules []redirectRule, path string) (redirectRule, bool) {
	for _, rule := range rules {
		if rule.path.MatchString(path) {
			return rule, true
		}
	}
	return redirectRule{}, false
}
