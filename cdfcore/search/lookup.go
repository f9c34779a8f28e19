package search

import (
	"bytes"
	"encoding/binary"
	"sort"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// likeness is how well a word of the text answers a term.
type likeness uint8

const (
	unlike likeness = iota
	// longer words start with a term that is still being typed.
	longer
	otherForm
	same
)

// matcher judges the words of the text for one term.
type matcher struct {
	term
	forms forms
	known map[string]likeness
}

func newMatcher(t term, languages []string) *matcher {
	if t.exact {
		languages = nil
	}
	return &matcher{term: t, forms: formsOf(t.text, languages), known: map[string]likeness{}}
}

func (m *matcher) likeness(word []byte) likeness {
	if len(word) < len(m.forms.start) || string(word[:len(m.forms.start)]) != m.forms.start {
		return unlike
	}
	l, found := m.known[string(word)]
	if found {
		return l
	}
	text := string(word)
	switch {
	case text == m.text:
		l = same
	case m.forms.include(text):
		l = otherForm
	case m.prefix && strings.HasPrefix(text, m.text):
		l = longer
	}
	m.known[text] = l
	return l
}

// hit is a passage that has a term.
type hit struct {
	passage  int32
	place    place
	likeness likeness
}

// hits lists the segment's passages that have the term, in order.
func (m *matcher) hits(store Store, t *table) (hits []hit, err error) {
	// best has a hit for each passage, as several words may answer the term.
	var best []hit
	start := []byte(m.forms.start)
	first := max(0, sort.Search(len(t.shards), func(i int) bool { return t.shards[i].firstWord > m.forms.start })-1)
	for i, s := range t.shards[first:] {
		if i > 0 && (!strings.HasPrefix(s.firstWord, m.forms.start) || !m.prefix && len(m.forms.stems) == 0) {
			break
		}
		data, err := load(store, valueName(s.value))
		if err != nil {
			return nil, err
		}
		in := wire.NewReader(data)
		listed := in.Bytes()
		list, postings := wire.NewReader(listed), data[len(binary.AppendUvarint(nil, uint64(len(listed))))+len(listed):]
		for word := []byte{}; list.More(); {
			word = append(word[:list.Int()], list.Bytes()...)
			own := postings[:list.Int()]
			postings = postings[len(own):]
			if !bytes.HasPrefix(word, start) {
				if bytes.Compare(word, start) > 0 {
					break
				}
			} else if l := m.likeness(word); l != unlike {
				if best == nil {
					best = make([]hit, t.passages)
				}
				if !mergePostings(best, own, l) {
					return nil, ErrDamaged
				}
			}
		}
	}
	for _, h := range best {
		if h.likeness != unlike {
			hits = append(hits, h)
		}
	}
	return hits, nil
}

func mergePostings(best []hit, postings []byte, l likeness) (valid bool) {
	passage := 0
	for len(postings) > 0 {
		posting, size := binary.Uvarint(postings)
		if postings, passage = postings[size:], passage+int(posting>>placeBits); passage >= len(best) {
			return false
		}
		if h := (hit{int32(passage), place(posting & (1<<placeBits - 1)), l}); h.weight() > best[passage].weight() {
			best[passage] = h
		}
	}
	return true
}
