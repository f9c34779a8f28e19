package search

import (
	"sort"
	"strings"
)

// texts reads passages, and keeps the last few values and chunks that it needed.
type texts struct {
	store  Store
	values map[int][]byte
	chunks map[chunk][]string
}

// keptTexts bounds the memory of a search that has to read many passages.
const keptTexts = 32

func newTexts(store Store) *texts {
	return &texts{store: store, values: map[int][]byte{}, chunks: map[chunk][]string{}}
}

func (x *texts) passage(t *table, number int) (string, error) {
	c := t.chunks[sort.Search(len(t.chunks), func(i int) bool { return t.chunks[i].firstPassage > number })-1]
	passages, found := x.chunks[c]
	if !found {
		data, err := x.load(c)
		if err != nil {
			return "", err
		}
		if len(x.chunks) == keptTexts {
			clear(x.chunks)
		}
		passages = strings.Split(string(data), passageEnd)
		x.chunks[c] = passages
	}
	if number-c.firstPassage >= len(passages) {
		return "", ErrDamaged
	}
	return passages[number-c.firstPassage], nil
}

func (x *texts) load(c chunk) (data []byte, err error) {
	value, found := x.values[c.value]
	if !found {
		if value, err = get(x.store, valueName(c.value)); err != nil {
			return nil, err
		}
		if len(x.values) == keptTexts {
			clear(x.values)
		}
		x.values[c.value] = value
	}
	if c.offset+c.length > len(value) {
		return nil, ErrDamaged
	}
	return decompress(value[c.offset : c.offset+c.length])
}

// page is all of a page's passages, as passagesOf gave them.
func (x *texts) page(t *table, page int) (string, error) {
	var text strings.Builder
	for number := t.pages[page].firstPassage; number < t.endOf(page); number++ {
		passage, err := x.passage(t, number)
		if err != nil {
			return "", err
		}
		text.WriteString(passage)
		text.WriteString(passageEnd)
	}
	return text.String(), nil
}
