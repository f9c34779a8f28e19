package lint

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// closest is the candidate that the word is probably a misspelling of, or "".
func closest(word string, candidates []string) string {
	word = strings.ToUpper(word)
	best, bestDistance := "", 2
	if len(word) > 6 {
		bestDistance = 3
	}
	for _, candidate := range candidates {
		if len(word) < 3 || max(len(word)-len(candidate), len(candidate)-len(word)) >= bestDistance {
			continue
		}
		upper := strings.ToUpper(candidate)
		distance := levenshtein.ComputeDistance(word, upper)
		if distance == 2 && hasLettersSwapped(word, upper) {
			distance = 1
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func hasLettersSwapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

func finalAttributes(element *vocabulary.Element) (names []string) {
	for _, def := range element.Attributes {
		if def.Dialect == vocabulary.Final {
			names = append(names, def.Name)
		}
	}
	return names
}

type unknownName struct {
	owner *vocabulary.Element
	name  string
}

// intendedName is the known name that an unknown element, or its unknown attribute, resembles.
func (c *checker) intendedName(e *syntax.Element, attr *syntax.Attr) string {
	key := unknownName{name: e.Name}
	if attr != nil {
		key = unknownName{e.Def, attr.Name}
	}
	if intended, ok := c.intended[key]; ok {
		return intended
	}
	var candidates []string
	if attr == nil {
		for _, def := range vocabulary.Elements {
			if def.Dialect == vocabulary.Final {
				candidates = append(candidates, def.Name)
			}
		}
	} else {
		candidates = finalAttributes(e.Def)
	}
	c.intended[key] = closest(key.name, candidates)
	return c.intended[key]
}
