package search

import (
	"cmp"
	"errors"
	"slices"
)

// DefaultLimit is how many results a search gives unless it is told.
const DefaultLimit = 10

// Options say what a search gives.
type Options struct {
	Limit int
	// Allow, unless nil, says whether a page may be among the results. It is asked about few.
	Allow func(url string) bool
}

// Search gives the pages that have all the query's words, best first. Words in quotes must stand
// together, and the last word may be unfinished.
func (x *Index) Search(text string, options Options) ([]Result, error) {
	q, err := parseQuery(text)
	if err != nil || len(q.terms) == 0 {
		return nil, err
	}
	if options.Limit <= 0 {
		options.Limit = DefaultLimit
	}
	for tried := -1; ; {
		r, err := readRoot(x.store)
		if err != nil {
			return nil, err
		}
		s := search{query: q, Options: options, texts: newTexts(x.store)}
		// An update may have deleted what the root named.
		results, err := s.run(x, r.segments)
		if state := r.next + len(r.segments); errors.Is(err, ErrDamaged) && state != tried {
			tried = state
			continue
		}
		return results, err
	}
}

// search is one call of Search.
type search struct {
	query
	Options
	*ranking
	matchers []*matcher
	texts    *texts
	folded   []byte
}

func (s *search) run(x *Index, segments []segment) ([]Result, error) {
	sources, err := s.lookUp(x, segments)
	if err != nil {
		return nil, err
	}
	s.ranking = newRanking(sources, s.query)
	var candidates []candidate
	for _, source := range sources {
		candidates = s.appendCandidates(candidates, source)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		first, second := a.table.pages[a.page].url, b.table.pages[b.page].url
		return cmp.Or(len(first)-len(second), cmp.Compare(first, second))
	})
	// A menu that is not marked as one is a list of links. Such lists count only where nothing else does.
	results, err := s.collect(candidates, false, s.phrases)
	if strict := slices.DeleteFunc(slices.Clone(s.phrases), func(p phrase) bool { return p.loose }); err == nil && results == nil && len(strict) < len(s.phrases) {
		results, err = s.collect(candidates, false, strict)
	}
	if err == nil && results == nil {
		return s.collect(candidates, true, s.phrases)
	}
	return results, err
}

func (s *search) lookUp(x *Index, segments []segment) ([]*source, error) {
	tables, err := x.tablesOf(segments)
	if err != nil {
		return nil, err
	}
	var languages []string
	for _, t := range tables {
		languages = append(languages, t.languages...)
	}
	slices.Sort(languages)
	languages = slices.Compact(languages)
	for _, t := range s.terms {
		s.matchers = append(s.matchers, newMatcher(t, languages))
	}
	sources := make([]*source, len(segments))
	for i, t := range tables {
		sources[i] = &source{segments[i], t, make([][]hit, len(s.terms))}
		for term, m := range s.matchers {
			if sources[i].hits[term], err = m.hits(x.store, t); err != nil {
				return nil, err
			}
		}
	}
	return sources, nil
}

// collect reads the best candidates' passages, which settles their phrases, their order and their snippets.
func (s *search) collect(candidates []candidate, linksOnly bool, phrases []phrase) (results []Result, err error) {
	// The order of the first few must not depend on the limit.
	wanted := s.Limit
	if len(s.whole.words) > 1 || s.literal != "" {
		wanted = max(wanted, DefaultLimit+2)
	}
	// A page often has two addresses, as with "/" and "/index.html".
	seen := map[int]bool{}
	for _, c := range candidates {
		page := &c.table.pages[c.page]
		if c.linksOnly != linksOnly || seen[page.sum] {
			continue
		}
		result, found, err := s.read(c, phrases)
		if err != nil {
			return nil, err
		}
		if !found || s.Allow != nil && !s.Allow(page.url) {
			continue
		}
		seen[page.sum] = true
		if results = append(results, result); len(results) == wanted {
			break
		}
	}
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(b.Score, a.Score) })
	return results[:min(len(results), s.Limit)], nil
}

// comparedPassages is how many of a page's best passages are read to choose one.
const comparedPassages = 3

func (s *search) read(c candidate, phrases []phrase) (result Result, hasPhrases bool, err error) {
	passages := slices.DeleteFunc(s.scorePassages(c.source, c.page), func(p passageScore) bool { return p.terms == 0 })
	slices.SortStableFunc(passages, func(a, b passageScore) int { return cmp.Compare(b.score, a.score) })
	top := passages[0].score
	// What is shown has the first phrase.
	for i, wanted := range slices.Backward(phrases) {
		at, err := s.findPhrase(c.table, passages, wanted)
		if at < 0 || err != nil {
			return result, false, err
		}
		if i == 0 {
			passages = passages[at:]
		}
	}
	best, bestScore := "", -1.0
	for i, p := range passages[:min(len(passages), comparedPassages)] {
		if i > 0 && (len(s.whole.words) == 1 && s.literal == "" || p.terms != s.whole.terms) {
			continue
		}
		text, err := s.texts.passage(c.table, p.number)
		if err != nil {
			return result, false, err
		}
		if score := p.score + s.closeness(text); score > bestScore && (i == 0 || len(phrases) == 0 || phrases[0].inPassage(text)) {
			best, bestScore = text, score
		}
	}
	page := &c.table.pages[c.page]
	result = Result{URL: page.url, Title: cmp.Or(page.title, page.url), Score: c.score + c.scaled(bestScore-top)}
	s.describe(&result, best)
	return result, true, nil
}

// findPhrase gives the place of the first passage that has the phrase, or -1.
func (s *search) findPhrase(t *table, passages []passageScore, wanted phrase) (int, error) {
	for i, p := range passages {
		if p.terms&wanted.terms != wanted.terms {
			continue
		}
		if text, err := s.texts.passage(t, p.number); err != nil || wanted.inPassage(text) {
			return i, err
		}
	}
	return -1, nil
}
