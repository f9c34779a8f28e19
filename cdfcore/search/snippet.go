package search

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// closeness is what a passage gains for having the query as it was typed.
func (s *search) closeness(passage string) (gain float64) {
	if len(s.whole.words) == 1 && s.literal == "" {
		return 0
	}
	for kind, line := range linesOf(passage) {
		place, indexed := placeOf(kind)
		if !indexed || place == inLinks {
			continue
		}
		if start, _ := s.whole.in(line, 0); start < 0 {
			continue
		}
		own := 0.0
		if len(s.whole.words) > 1 {
			own = adjacency
		}
		if s.literal != "" && strings.Contains(strings.ToLower(line), s.literal) {
			own += adjacency
		}
		if place >= inTerm {
			own *= 2
		}
		gain = max(gain, own)
	}
	return gain
}

const (
	snippetBytes = 200
	// leadBytes is how much of a snippet may come before its first mark.
	leadBytes = 60
)

// mark is a word or a phrase of the query in a passage's text.
type mark struct {
	start, end int
	terms      uint32
}

// describe fills in a result's section and snippet.
func (s *search) describe(result *Result, passage string) {
	var lines, headings []string
	for kind, line := range linesOf(passage) {
		switch kind {
		case lineAnchor:
			result.Anchor = line
		case lineSection:
			result.Section = line
		case lineHeading, lineTerm:
			if result.Section == "" && len(lines) == 0 && line != result.Title {
				result.Section = line
			}
			fallthrough
		case lineTitle:
			headings = append(headings, line)
		case lineText, lineLinks:
			lines = append(lines, line)
		}
	}
	text := strings.Join(lines, " ")
	marks := s.marksIn(text)
	if len(headings) > 0 {
		// A section that is headed by the query is shown from its start. A title is repeated only if the text lacks a word.
		heading := headings[len(headings)-1]
		if terms := termsOf(s.marksIn(heading)); text == "" || terms&^termsOf(marks) != 0 || terms == s.whole.terms && heading == result.Section {
			text = strings.TrimSpace(heading + " " + text)
			marks = s.marksIn(text)
		}
	}
	result.Section, result.Anchor = strings.Clone(clip(result.Section, 0, snippetBytes)), strings.Clone(result.Anchor)
	result.Snippet, result.Marks = excerpt(text, marks)
}

func termsOf(marks []mark) (terms uint32) {
	for _, m := range marks {
		terms |= m.terms
	}
	return terms
}

func (s *search) marksIn(text string) (marks []mark) {
	var previous word
	for w := nextWord(text, 0); w.start < len(text); previous, w = w, nextWord(text, w.end) {
		s.folded = w.appendFolded(s.folded[:0], text)
		m := mark{w.start, w.end, s.termsLike(s.folded)}
		if w.unspaced && previous.unspaced && previous.end == w.start {
			s.folded = w.appendFolded(previous.appendFolded(s.folded[:0], text), text)
			if pair := s.termsLike(s.folded); pair != 0 {
				m.start, m.terms = previous.start, m.terms|pair
			}
		}
		if last := len(marks) - 1; m.terms != 0 && last >= 0 && marks[last].end >= m.start {
			marks[last].end, marks[last].terms = m.end, marks[last].terms|m.terms
		} else if m.terms != 0 {
			marks = append(marks, m)
		}
	}
	for _, p := range s.phrases {
		marks = markPhrase(marks, text, p)
	}
	return marks
}

func (s *search) termsLike(word []byte) (terms uint32) {
	for term, m := range s.matchers {
		if m.likeness(word) != unlike {
			terms |= 1 << term
		}
	}
	return terms
}

// markPhrase marks a phrase whole, and not its words where they stand alone, if the text has it.
func markPhrase(marks []mark, text string, p phrase) (out []mark) {
	start, end := p.in(text, 0)
	if start < 0 {
		return marks
	}
	for _, m := range marks {
		if start >= 0 && m.start >= end {
			start, end = p.in(text, end)
		}
		inside := start >= 0 && m.end > start
		if last := len(out) - 1; inside && last >= 0 && out[last].end > start {
			out[last].end, out[last].terms = m.end, out[last].terms|m.terms
		} else if inside || m.terms&^p.terms != 0 {
			out = append(out, m)
		}
	}
	return out
}

// excerpt is the part of a text that has most of the terms.
func excerpt(text string, marks []mark) (snippet string, places [][2]int) {
	first, most := 0, 0
	for i, m := range marks {
		terms := m.terms
		for _, later := range marks[i:] {
			if later.end > m.start+snippetBytes-leadBytes {
				break
			}
			terms |= later.terms
		}
		if count := bits.OnesCount32(terms); count > most {
			first, most = i, count
		}
	}
	start, end := 0, snippetBytes
	if len(marks) > 0 && marks[first].start > leadBytes {
		start = marks[first].start - leadBytes
		lead := text[start:marks[first].start]
		if sentence := strings.LastIndex(lead, ". "); sentence >= 0 {
			start += sentence + len(". ")
		} else {
			start += strings.IndexByte(lead, ' ') + 1
		}
		for !utf8.RuneStart(text[start]) {
			start++
		}
		end = start + snippetBytes
	}
	if len(marks) > 0 {
		end = max(end, marks[first].end+leadBytes)
	}
	snippet = clip(text, start, end)
	shown, shift := len(strings.TrimSuffix(snippet, "…")), -start
	if start > 0 && !strings.HasSuffix(text[:start], ". ") {
		snippet, shift = "…"+snippet, shift+len("…")
	}
	for _, m := range marks {
		if m.start >= start && m.end <= start+shown {
			places = append(places, [2]int{m.start + shift, m.end + shift})
		}
	}
	return strings.Clone(snippet), places
}

// clip is text from start, cut after a word near end, with an ellipsis, if it goes on.
func clip(text string, start, end int) string {
	if end >= len(text) {
		return text[start:]
	}
	if space := strings.LastIndexByte(text[start:end], ' '); space > end-start-leadBytes/2 {
		end = start + space
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[start:end] + "…"
}
