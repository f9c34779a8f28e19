// Package copysearch joins a snapshot to its search index, for the hosts that keep snapshots.
package copysearch

import (
	"cmp"
	"encoding/base64"
	"errors"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// MaxLimit is the most results that one search gives.
const MaxLimit = 100

// Pages lists what the index of a snapshot should hold, in the order of storage.
func Pages(s *snapshot.Snapshot, store snapshot.Getter) ([]search.Page, error) {
	files, err := s.Files(store)
	var pages []search.Page
	for _, file := range files {
		if file.Redirect != "" || !search.Indexable(cmp.Or(file.ContentType, "text/html")) {
			continue
		}
		body, contentType := file.Body, file.ContentType
		pages = append(pages, search.Page{URL: file.URL, Version: base64.RawURLEncoding.EncodeToString(file.SHA256[:9]), Load: func() ([]byte, string, error) {
			data, err := loadStart(body, store)
			return data, contentType, err
		}})
	}
	return pages, err
}

// loadStart loads no more of a body than is searched.
func loadStart(body snapshot.Extent, store snapshot.Getter) ([]byte, error) {
	if body.Length <= search.MaxPageBytes {
		return body.Load(store)
	}
	if body.Packed == 0 {
		body.Length = search.MaxPageBytes + 1
		return body.Load(store)
	}
	start := make(fixedBuffer, 0, search.MaxPageBytes+1)
	if err := body.Copy(&start, store); len(start) < cap(start) {
		return nil, err
	}
	return start, nil
}

type fixedBuffer []byte

func (b *fixedBuffer) Write(data []byte) (int, error) {
	room := cap(*b) - len(*b)
	if *b = append(*b, data[:min(room, len(data))]...); room < len(data) {
		return room, errors.New("the buffer is full")
	}
	return len(data), nil
}

// Search gives only pages that the snapshot shows, so what it has lost or hides is gone at once, however old the index.
func Search(index *search.Index, s *snapshot.Snapshot, store snapshot.Getter, query string, limit int, copyPath func(url, contentType string) string) ([]api.SearchResult, error) {
	var failure error
	types := map[string]string{}
	results, err := index.Search(query, search.Options{Limit: limit, Allow: func(url string) bool {
		file, err := s.Find(store, url)
		if failure = cmp.Or(failure, err); file == nil || file.URL != url || file.Skipped != "" || file.Redirect != "" {
			return false
		}
		types[url] = file.ContentType
		return true
	}})
	found := make([]api.SearchResult, len(results))
	for i, result := range results {
		found[i] = result.At(copyPath(result.URL, types[result.URL]))
	}
	return found, cmp.Or(failure, err)
}
