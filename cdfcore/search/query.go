package search

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a query.
const (
	maxQueryBytes = 1000
	maxQueryTerms = 32
)

// ErrLongQuery refuses a query of more than 32 words or 1,000 bytes.
var ErrLongQuery = errors.New("the query is too long: use at most 32 words")

// query asks for pages that have all its terms, and each phrase within one block.
type query struct {
	terms   []term
	phrases []phrase
	// whole is every word in order. Pages that have it so come first.
	whole phrase
	// literal is the query as typed, in lower case, if it has signs between its words as an identifier has.
	literal string
}

// term is looked up in the dictionary.
type term struct {
	text string
	// prefix is set for the word that is still being typed, and exact for one in quotes or in an identifier.
	prefix, exact bool
}

// Phones and word processors put their own marks for the quotes that are typed.
func isQuote(c rune) bool { return strings.ContainsRune(`"“”„«»「」＂`, c) }

func parseQuery(text string) (q query, err error) {
	if len(text) > maxQueryBytes {
		return q, ErrLongQuery
	}
	if typed := strings.TrimSpace(text); !strings.ContainsFunc(typed, isQuote) && strings.ContainsAny(typed, "._:+#-") {
		q.literal = strings.ToLower(typed)
	}
	for quoted := false; text != ""; {
		end := strings.IndexFunc(text, func(c rune) bool { return isQuote(c) || !quoted && unicode.IsSpace(c) })
		if end < 0 {
			q.add(text, quoted, true)
			break
		}
		q.add(text[:end], quoted, false)
		c, size := utf8.DecodeRuneInString(text[end:])
		quoted, text = quoted != isQuote(c), text[end+size:]
	}
	if len(q.terms) > maxQueryTerms {
		return query{}, ErrLongQuery
	}
	return q, nil
}

// add takes what stands between quotes or spaces.
func (q *query) add(text string, quoted, last bool) {
	var found []word
	p := phrase{loose: !quoted}
	for w := nextWord(text, 0); w.start < len(text); w = nextWord(text, w.end) {
		found, p.words = append(found, w), append(p.words, string(w.appendFolded(nil, text)))
		p.loose = p.loose && !w.unspaced
	}
	if len(found) == 0 {
		return
	}
	// One letter would be the start of too much.
	end := found[len(found)-1]
	p.prefix = last && end.end == len(text) && !end.unspaced && utf8.RuneCountInString(text[end.start:]) > 1
	joined := func(i int) bool {
		return i > 0 && i < len(found) && found[i-1].unspaced && found[i].unspaced && found[i-1].end == found[i].start
	}
	for i, w := range found {
		t := term{text: p.words[i], prefix: p.prefix && i == len(found)-1, exact: quoted || len(found) > 1 || w.unspaced}
		if joined(i + 1) {
			t.text += p.words[i+1]
		} else if joined(i) {
			continue
		}
		p.terms |= 1 << q.addTerm(t)
	}
	if len(found) > 2 || len(found) == 2 && !joined(1) {
		q.phrases = append(q.phrases, p)
	}
	q.whole.words, q.whole.terms, q.whole.prefix = append(q.whole.words, p.words...), q.whole.terms|p.terms, p.prefix
}

func (q *query) addTerm(t term) int {
	for i, other := range q.terms {
		if other == t {
			return i
		}
	}
	q.terms = append(q.terms, t)
	return len(q.terms) - 1
}

// CheckQuery gives the error, if any, with which every index would refuse a query.
func CheckQuery(text string) error {
	_, err := parseQuery(text)
	return err
}
