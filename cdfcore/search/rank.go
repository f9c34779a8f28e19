package search

import (
	"math"
	"slices"
	"sort"
	"strings"
)

// The ranking is BM25 over the page, with a word in a heading counted several times, plus what the
// page's best passage has: a long page that has a section on the subject is as good as a short one.
const (
	saturation   = 3.0
	lengthEffect = 0.6
	// adjacency is what a passage gains for having the words in the query's order, and twice that in its heading.
	adjacency = 0.25
	// naming is what a page gains for a title that is the query and no more.
	naming = 0.3
	// secondaryShare is what is left of a secondary page's score.
	secondaryShare = 0.5
)

var (
	// countOfPlace is how many words of plain text a place is worth to the page.
	countOfPlace = [...]float32{inLinks: 0.01, once: 1, twice: 2, thrice: 3, often: 5, inTerm: 3, inHeading: 5, inTitle: 10}
	// worthOfPlace is what it is worth to the passage.
	worthOfPlace    = [...]float32{inLinks: 0.01, once: 0.2, twice: 0.25, thrice: 0.3, often: 0.35, inTerm: 0.7, inHeading: 0.8, inTitle: 1.2}
	shareOfLikeness = [...]float32{longer: 0.3, otherForm: 0.85, same: 1}
)

func (h hit) weight() float32 { return worthOfPlace[h.place] * shareOfLikeness[h.likeness] }

// source is a segment as one search sees it.
type source struct {
	segment
	*table
	// hits has a list for each term.
	hits [][]hit
}

// candidate is a page that has every term.
type candidate struct {
	*source
	page  int
	score float64
	// linksOnly is set if a term is only in blocks that are all links.
	linksOnly bool
}

// passageScore is what a passage has of the query.
type passageScore struct {
	number int
	terms  uint32
	score  float64
}

// ranking scores the pages of all segments alike.
type ranking struct {
	// shares are the terms' parts of the score, by rarity. They add up to 1, so scores from different indexes compare.
	shares     []float64
	meanLength float64
	passages   []passageScore
	wanted     phrase
}

func newRanking(sources []*source, q query) *ranking {
	r := &ranking{shares: make([]float64, len(q.terms)), wanted: q.whole}
	pages, words, passages := 0, 0, 0
	for _, s := range sources {
		pages, words, passages = pages+len(s.table.pages), words+s.table.words, passages+s.passages
	}
	r.meanLength = float64(words+1) / float64(pages+1)
	total := 0.0
	for term := range r.shares {
		found := 0
		for _, s := range sources {
			found += len(s.hits[term])
		}
		r.shares[term] = math.Log(1 + (float64(passages-found)+0.5)/(float64(found)+0.5))
		total += r.shares[term]
	}
	for term := range r.shares {
		r.shares[term] /= total
	}
	return r
}

// within is the part of a term's hits that lies in a page.
func (s *source) within(term, page int) []hit {
	hits, first, end := s.hits[term], int32(s.table.pages[page].firstPassage), int32(s.endOf(page))
	hits = hits[sort.Search(len(hits), func(i int) bool { return hits[i].passage >= first }):]
	return hits[:sort.Search(len(hits), func(i int) bool { return hits[i].passage >= end })]
}

func (r *ranking) appendCandidates(candidates []candidate, s *source) []candidate {
	rarest := slices.MinFunc(s.hits, func(a, b []hit) int { return len(a) - len(b) })
	page, end := -1, 0
	for _, h := range rarest {
		if int(h.passage) < end {
			continue
		}
		for ; end <= int(h.passage); end = s.endOf(page) {
			page++
		}
		if c, found := r.score(s, page); found && !s.isDropped(page) {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

func (r *ranking) score(s *source, page int) (c candidate, hasAll bool) {
	c = candidate{source: s, page: page}
	length := 1 - lengthEffect + lengthEffect*float64(s.table.pages[page].words)/r.meanLength
	titled := true
	for term, share := range r.shares {
		hits := s.within(term, page)
		if len(hits) == 0 {
			return c, false
		}
		count, linksOnly := float32(0), true
		for _, h := range hits {
			count, linksOnly = count+countOfPlace[h.place]*shareOfLikeness[h.likeness], linksOnly && h.place == inLinks
		}
		c.score += share * float64(count) / (float64(count) + saturation*length)
		c.linksOnly, titled = c.linksOnly || linksOnly, titled && hits[0].place == inTitle
	}
	if titled {
		c.score += naming * r.shareOfTitle(s.table.pages[page].title)
	}
	best := 0.0
	for _, p := range r.scorePassages(s, page) {
		best = max(best, p.score)
	}
	c.score = c.scaled(c.score + best)
	return c, true
}

// shareOfTitle is how much of a title, without the subtitle or site's name that follows it, the query is.
func (r *ranking) shareOfTitle(title string) float64 {
	for _, separator := range []string{" — ", " – ", " - ", " | ", " · "} {
		title, _, _ = strings.Cut(title, separator)
	}
	if start, _ := r.wanted.in(title, 0); start < 0 {
		return 0
	}
	words := 0
	for w := nextWord(title, 0); w.start < len(title); w = nextWord(title, w.end) {
		words++
	}
	return float64(len(r.wanted.words)) / float64(words)
}

func (c candidate) scaled(score float64) float64 {
	if c.table.pages[c.page].secondary {
		return score * secondaryShare
	}
	return score
}

// scorePassages has a score for each of a page's passages, until the next call.
func (r *ranking) scorePassages(s *source, page int) []passageScore {
	first := s.table.pages[page].firstPassage
	r.passages = slices.Grow(r.passages[:0], s.endOf(page)-first)[:s.endOf(page)-first]
	clear(r.passages)
	for term, share := range r.shares {
		for _, h := range s.within(term, page) {
			p := &r.passages[int(h.passage)-first]
			p.number, p.terms, p.score = int(h.passage), p.terms|1<<term, p.score+share*float64(h.weight())
		}
	}
	return r.passages
}
