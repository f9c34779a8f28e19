package search_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/search"
)

const site = "http://site.test/"

var errStore = errors.New("the store is away")

// memory is a store that counts its work, and fails once it has made failAfter changes.
type memory struct {
	values                map[string][]byte
	reads, changes, bytes int
	failAfter             int
}

func newMemory() *memory { return &memory{values: map[string][]byte{}} }

func (m *memory) Get(name string) ([]byte, error) {
	m.reads++
	return m.values[name], nil
}

func (m *memory) Put(name string, value []byte) error {
	if m.changes++; m.failAfter > 0 && m.changes > m.failAfter {
		return errStore
	}
	if m.values[name], m.bytes = value, m.bytes+len(value); value == nil {
		delete(m.values, name)
	}
	return nil
}

func (m *memory) Delete(name string) error { return m.Put(name, nil) }

func page(name, markup string) search.Page {
	body := []byte(markup)
	return search.Page{URL: site + name, Version: fmt.Sprint(crc32.ChecksumIEEE(body)), Load: func() ([]byte, string, error) { return body, "text/html", nil }}
}

func update(t testing.TB, index *search.Index, options search.UpdateOptions, pages ...search.Page) {
	t.Helper()
	for done := false; !done; {
		var err error
		if done, err = index.Update(pages, options); err != nil {
			t.Fatal(err)
		}
	}
}

func indexed(t testing.TB, pages ...search.Page) (*search.Index, *memory) {
	t.Helper()
	store := newMemory()
	index := search.New(store)
	update(t, index, search.UpdateOptions{}, pages...)
	return index, store
}

func find(t testing.TB, index *search.Index, query string) []search.Result {
	t.Helper()
	results, err := index.Search(query, search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func names(results []search.Result) (names []string) {
	for _, result := range results {
		names = append(names, strings.TrimPrefix(result.URL, site))
	}
	return names
}

// marked is a snippet with its marks in brackets.
func marked(result search.Result) (text string) {
	for _, piece := range result.Pieces() {
		if piece.Mark {
			piece.Text = "[" + piece.Text + "]"
		}
		text += piece.Text
	}
	return text
}
