package search

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/internal/core/inorder"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// MaxPageBytes is how much of a page is searched.
const MaxPageBytes = 8 << 20

// Page is a page that the index should hold.
type Page struct {
	URL string
	// Version changes whenever the page does. A short part of its hash will do.
	Version string
	// Load is called only if the index lacks this version.
	Load func() (body []byte, contentType string, err error)
}

// UpdateOptions say how an Update works.
type UpdateOptions struct {
	// Source names the set of pages, for Index.Source.
	Source string
	// Budget is about how many bytes of pages one call reads. Zero is no limit.
	Budget int
	// Enough, unless nil, ends the call early as a spent budget does.
	Enough func() bool
	// Readers is how many goroutines load and read pages. Zero starts none.
	Readers int
	// Purge removes the text of pages that have changed or gone now, and not when it is worth the work.
	Purge bool
}

// Update makes the index hold these pages and no others. If the budget runs out first it is not
// done, and is to be called again. What it has indexed stays, also after an error or a crash. A
// page that cannot be loaded is an error, but does not keep the others out.
func (x *Index) Update(pages []Page, options UpdateOptions) (done bool, err error) {
	if done, err = x.update(pages, options); errors.Is(err, ErrDamaged) {
		if err = x.Reset(); err == nil {
			return x.update(pages, options)
		}
	}
	return done, err
}

// update is one call of Update.
type update struct {
	*Index
	UpdateOptions
	root    root
	builder *builder
	spent   int
	// unread is why the first page that could not be loaded was not.
	unread error
}

func (x *Index) update(pages []Page, options UpdateOptions) (done bool, err error) {
	u := update{Index: x, UpdateOptions: options}
	if u.root, err = readRoot(x.store); err != nil {
		return false, err
	}
	u.root.source = ""
	missing, err := u.dropAllBut(pages)
	if err != nil {
		return false, err
	}
	left, err := u.addPages(missing)
	if err == nil && left == 0 {
		done, err = u.merge()
	}
	if err != nil {
		return false, err
	}
	if done = done && u.unread == nil; done {
		u.root.source = options.Source
	}
	err = cmp.Or(u.root.commit(x.store), u.unread)
	return done && err == nil, err
}

func (u *update) exhausted() bool {
	return u.Budget > 0 && u.spent >= u.Budget || u.Enough != nil && u.Enough()
}

// dropAllBut marks the indexed pages that are not among these, and gives those that are not indexed.
func (u *update) dropAllBut(pages []Page) (missing []Page, err error) {
	tables, err := u.tablesOf(u.root.segments)
	if err != nil {
		return nil, err
	}
	wanted := make(map[string]string, len(pages))
	for _, page := range pages {
		wanted[page.URL] = page.Version
	}
	for i, t := range tables {
		s := &u.root.segments[i]
		var dropped []int
		for number, page := range t.pages {
			if version, found := wanted[page.url]; found && version == page.version && !s.isDropped(number) {
				delete(wanted, page.url)
			} else {
				dropped = append(dropped, number)
			}
		}
		s.dropped = dropped
	}
	for _, page := range pages {
		if version, found := wanted[page.URL]; found && version == page.Version {
			missing = append(missing, page)
			delete(wanted, page.URL)
		}
	}
	return missing, nil
}

// addPages indexes pages until the budget runs out, and counts those that it has not come to.
func (u *update) addPages(pages []Page) (left int, err error) {
	left = len(pages)
	for page := range inorder.Map(pages, u.Readers, 8, read) {
		if page.err != nil {
			u.unread = cmp.Or(u.unread, page.err)
		} else if err := u.addNew(page); err != nil {
			return left, err
		}
		if left, u.spent = left-1, u.spent+page.size; u.exhausted() {
			break
		}
		if u.builder == nil && page.err == nil {
			if err := u.root.commit(u.store); err != nil {
				return left, err
			}
		}
	}
	return left, u.endSegment()
}

// addNew gives a long page a segment with room for its words. What is merged always has room.
func (u *update) addNew(page readPage) error {
	if u.builder != nil && !u.builder.hasRoomFor(page.passages) {
		if err := u.endSegment(); err != nil {
			return err
		}
	}
	return u.add(page.indexedPage, page.passages)
}

func (u *update) add(page indexedPage, passages string) error {
	if u.builder == nil {
		u.builder = newBuilder(u.store, u.root.next)
	}
	if err := u.builder.add(page, passages); err != nil || !u.builder.full() {
		return err
	}
	return u.endSegment()
}

func (u *update) endSegment() error {
	if u.builder == nil {
		return nil
	}
	s, err := u.builder.finish()
	if u.builder = nil; err == nil {
		u.root.segments, u.root.next = append(u.root.segments, s), s.end
	}
	return err
}

// merge indexes the live text of small or outdated segments again, so that a query has few to ask.
func (u *update) merge() (done bool, err error) {
	for {
		chosen := u.worthMerging()
		if len(chosen) == 0 || u.exhausted() {
			return len(chosen) == 0, nil
		}
		for _, s := range chosen {
			if err := u.addSegment(s); err != nil {
				return false, err
			}
			u.root.segments = slices.DeleteFunc(u.root.segments, func(other segment) bool { return other.first == s.first })
			u.root.garbage = append(u.root.garbage, s.valueRange)
		}
		if err := u.endSegment(); err != nil {
			return false, err
		}
	}
}

// mergeFactor is how many segments of a like size become one. Text is so indexed again only a few times in all.
const mergeFactor = 4

func (u *update) worthMerging() []segment {
	alike := map[int][]segment{}
	for _, s := range u.root.segments {
		if 2*len(s.dropped) > s.pages || u.Purge && len(s.dropped) > 0 {
			return []segment{s}
		}
		if s.bytes >= segmentBytes/mergeFactor || s.pages >= segmentPages/mergeFactor || s.words >= segmentWords/mergeFactor {
			continue
		}
		size := bits.Len(uint(s.bytes>>16)) / 2
		if alike[size] = append(alike[size], s); len(alike[size]) == mergeFactor {
			return alike[size]
		}
	}
	return nil
}

func (u *update) addSegment(s segment) error {
	t, err := readTable(u.store, s)
	if err != nil {
		return err
	}
	texts := newTexts(u.store)
	for number, page := range t.pages {
		if s.isDropped(number) {
			continue
		}
		passages, err := texts.page(t, number)
		if err == nil {
			err = u.add(page, passages)
		}
		if u.spent += len(passages); err != nil {
			return err
		}
	}
	return nil
}

// pageCost is what a page takes from the budget besides its bytes.
const pageCost = 4096

type readPage struct {
	indexedPage
	passages string
	size     int
	err      error
}

func read(page Page) readPage {
	body, contentType, err := page.Load()
	if err != nil {
		return readPage{err: fmt.Errorf("reading %s: %w", page.URL, err), size: pageCost}
	}
	doc := links.Document{ContentType: contentType, Body: links.Start(body, MaxPageBytes)}
	result := readPage{size: len(doc.Body) + pageCost, indexedPage: indexedPage{url: page.URL, version: page.Version}}
	pagetext.Glance(doc, func(text pagetext.Page) {
		result.passages, result.title = passagesOf(page.URL, text)
		result.language, result.sum = stemmedLanguage(text.Language), textSum(text)
		result.secondary = text.NoIndex || !pagetext.IsHTML(doc.Type())
	})
	return result
}

func textSum(page pagetext.Page) int {
	sum := checksum([]byte(page.Title))
	for _, block := range page.Blocks {
		sum = (sum*31 + checksum(unsafe.Slice(unsafe.StringData(block.Text), len(block.Text)))) & (1<<31 - 1)
	}
	return sum
}
