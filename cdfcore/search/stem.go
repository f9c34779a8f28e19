package search

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
)

// Words are indexed as they are written, which phrases and prefixes need. A query's word finds its
// other forms among its neighbours in the dictionary, so one index can hold several languages.
var stemmers = map[string]func(*snowballstem.Env) bool{
	"da": danish.Stem, "de": german.Stem, "en": english.Stem, "es": spanish.Stem, "fr": french.Stem,
	"it": italian.Stem, "nl": dutch.Stem, "pt": portuguese.Stem, "ru": russian.Stem, "sv": swedish.Stem,
}

// stemmedLanguage is the key in stemmers for a page's language tag, or empty.
func stemmedLanguage(tag string) string {
	language, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
	if language == "" {
		return "en"
	}
	if stemmers[language] == nil {
		return ""
	}
	return language
}

func stem(language, word string) string {
	env := snowballstem.NewEnv(word)
	stemmers[language](env)
	return env.Current()
}

// forms tells the other forms of one word.
type forms struct {
	languages, stems []string
	// start is how they all begin.
	start string
}

// shortestStem keeps "us" from finding "used", and a query from reading a large part of the dictionary.
const shortestStem = 3

func formsOf(word string, languages []string) forms {
	f := forms{start: word}
	for _, language := range languages {
		root := stem(language, word)
		shared := sharedPrefix(root, word)
		// A stem's last letter may be missing from a form, as in "file" and "filing", or "copies" and "copy".
		if shared == len(root) && shared > shortestStem && strings.Contains("eiy", root[shared-1:]) {
			shared--
		}
		if shared >= shortestStem {
			f.languages, f.stems, f.start = append(f.languages, language), append(f.stems, root), f.start[:min(shared, len(f.start))]
		}
	}
	return f
}

func (f forms) include(word string) bool {
	for i, language := range f.languages {
		if root := f.stems[i]; strings.HasPrefix(word, root[:len(root)-1]) && stem(language, word) == root {
			return true
		}
	}
	return false
}
