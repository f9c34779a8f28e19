//go:build !js

package search_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/search"
)

const manualFolder = "/usr/share/doc/python3.11/html"

func manual(t testing.TB) (pages []search.Page, size int) {
	files := os.DirFS(manualFolder)
	err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") {
			var body []byte
			body, err = fs.ReadFile(files, path)
			pages, size = append(pages, page(path, string(body))), size+len(body)
		}
		return err
	})
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("python3.11-doc is not installed")
	} else if err != nil {
		t.Fatal(err)
	}
	return pages, size
}

// queries gives each query, followed by the pages that answer it.
func queries(t testing.TB, name string) (rows [][]string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if query, pages, found := strings.Cut(line, "\t"); found {
			rows = append(rows, append([]string{query}, strings.Fields(pages)...))
		}
	}
	return rows
}

func (m *memory) size() (bytes int) {
	for _, value := range m.values {
		bytes += len(value)
	}
	return bytes
}

func TestPythonManual(t *testing.T) {
	pages, size := manual(t)
	index, store := indexed(t, pages...)
	t.Logf("%d bytes of index in %d values, for %d of pages", store.size(), len(store.values), size)
	if store.size() > size/10 {
		t.Error("the index is more than a tenth of the pages")
	}
	right := 0
	for _, row := range queries(t, "python-queries.txt") {
		first := names(find(t, index, row[0]))
		first = first[:min(3, len(first))]
		if slices.ContainsFunc(first, func(name string) bool { return slices.Contains(row[1:], name) }) {
			right++
		} else {
			t.Logf("%s: %v", row[0], first)
		}
	}
	if t.Logf("%d of 30 right", right); right < 27 {
		t.Fail()
	}
}

func BenchmarkIndexManual(b *testing.B) {
	pages, size := manual(b)
	b.SetBytes(int64(size))
	for b.Loop() {
		indexed(b, pages...)
	}
}

func BenchmarkSearchManual(b *testing.B) {
	pages, _ := manual(b)
	index, _ := indexed(b, pages...)
	rows := queries(b, "python-queries.txt")
	for i := 0; b.Loop(); i++ {
		find(b, index, rows[i%len(rows)][0])
	}
}
