package search_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/channelbar/channelbar/cdfcore/search"
)

func numbered(count int) (pages []search.Page) {
	for i := range count {
		pages = append(pages, page(fmt.Sprint(i), fmt.Sprintf("<h1>Page n%dx</h1><p>%s", i, strings.Repeat(fmt.Sprintf("common w%d ", i), 50))))
	}
	return pages
}

func TestAnUpdateReadsOnlyWhatChanged(t *testing.T) {
	pages := numbered(5000)
	index, store := indexed(t, pages...)
	whole := store.bytes
	for i := range pages {
		pages[i].Load = nil
	}
	pages[7] = page("7", "<p>rewritten")
	update(t, index, search.UpdateOptions{Source: "second"}, pages[1:]...)
	if written := store.bytes - whole; written > whole/100 {
		t.Errorf("wrote %d bytes after %d", written, whole)
	}
	for query, want := range map[string]string{"rewritten": "7", "n7x": "", "n0x": "", "n4999x": "4999"} {
		if got := strings.Join(names(find(t, index, query)), " "); got != want {
			t.Errorf("%s found %q", query, got)
		}
	}
	if source, _ := search.New(store).Source(); source != "second" {
		t.Errorf("the source is %q", source)
	}
	store.reads = 0
	if find(t, index, "n4999x "); store.reads > 6 {
		t.Errorf("a query read %d of %d values", store.reads, len(store.values))
	}
}

func TestManyUpdatesWithFailures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	store, texts := newMemory(), map[string]string{}
	for day := range 200 {
		for range random.IntN(6) {
			name := fmt.Sprint(random.IntN(40))
			if texts[name] = fmt.Sprintf("page%s topic%d day%d", name, random.IntN(5), day); random.IntN(4) == 0 {
				delete(texts, name)
			}
		}
		var pages []search.Page
		var want []string
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			if pages = append(pages, page(name, texts[name])); strings.Contains(texts[name], "topic3") {
				want = append(want, name)
			}
		}
		options := search.UpdateOptions{Budget: random.IntN(3) * 5000, Readers: random.IntN(3)}
		store.failAfter = store.changes + 1 + random.IntN(12)
		if _, err := search.New(store).Update(pages, options); err != nil && !errors.Is(err, errStore) {
			t.Fatal(err)
		}
		index := search.New(store)
		find(t, index, "topic3")
		store.failAfter = 0
		update(t, index, options, pages...)
		results, _ := index.Search("topic3", search.Options{Limit: 100})
		if got := slices.Sorted(slices.Values(names(results))); !slices.Equal(got, want) {
			t.Fatalf("day %d: found %v, want %v", day, got, want)
		}
		if len(store.values) > 16 {
			t.Fatalf("day %d: %d values", day, len(store.values))
		}
	}
}

func TestAPageThatCannotBeLoadedIsTriedAgain(t *testing.T) {
	pages := numbered(3)
	broken := slices.Clone(pages)
	broken[0].Load = func() ([]byte, string, error) { return nil, "", errStore }
	index := search.New(newMemory())
	if done, err := index.Update(broken, search.UpdateOptions{}); done || !errors.Is(err, errStore) || len(find(t, index, "common")) != 2 {
		t.Errorf("done: %v, error: %v", done, err)
	}
	if update(t, index, search.UpdateOptions{}, pages...); len(find(t, index, "common")) != 3 {
		t.Error("the page is still missing")
	}
}

func TestDamageIsReportedAndMended(t *testing.T) {
	pages := numbered(3)
	for _, name := range []string{"0", "1", "2"} {
		for _, damaged := range [][]byte{nil, []byte("rubbish")} {
			_, store := indexed(t, pages...)
			store.values[name] = damaged
			index := search.New(store)
			if _, err := index.Search("common", search.Options{}); !errors.Is(err, search.ErrDamaged) {
				t.Errorf("value %s: %v", name, err)
			}
			if err := index.Reset(); err != nil || len(store.values) != 1 {
				t.Errorf("Reset gave %v, and left %d values", err, len(store.values))
			}
			if update(t, index, search.UpdateOptions{}, pages...); len(find(t, index, "common")) != 3 {
				t.Errorf("value %s was not mended", name)
			}
		}
	}
}

func TestPurgeLeavesNoText(t *testing.T) {
	pages := append(numbered(9), page("erased", "<p>secret"))
	index, store := indexed(t, pages...)
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	for _, purge := range []bool{false, true} {
		update(t, index, search.UpdateOptions{Purge: purge}, pages[:9]...)
		kept := slices.ContainsFunc(slices.Collect(maps.Values(store.values)), func(value []byte) bool {
			data, _ := decoder.DecodeAll(value, nil)
			return bytes.Contains(data, []byte("secret"))
		})
		if kept == purge {
			t.Errorf("with Purge %v, kept is %v", purge, kept)
		}
	}
}

func TestVeryLongPagesAreSearchedToTheirEnds(t *testing.T) {
	var pages []search.Page
	for i := range 5 {
		pages = append(pages, page(fmt.Sprint(i), fmt.Sprintf("<p>%s ebb%d <p>%s満潮", strings.Repeat("tide ", 130_000), i, strings.Repeat("海", 30_000))))
	}
	index, _ := indexed(t, pages...)
	if found := names(find(t, index, `"tide ebb3" 満潮`)); len(found) != 1 || found[0] != "3" {
		t.Errorf("found %v", found)
	}
}
