package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/sitemap"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
)

// MaxSitemaps is how many sitemaps an index may lead to.
const MaxSitemaps = 500

// maxIndexSize is the most that the sitemaps of one channel may come to.
const maxIndexSize = 50 << 20

// sitemapWalk goes through sitemaps and all that they lead to.
type sitemapWalk struct {
	options Options
	// take is given the pages of each sitemap, and fault the error for one that cannot be had or read.
	// The walk ends with whatever error they return.
	take  func([]sitemap.Entry) error
	fault func(sitemap weburl.URL, cause error) error
	// maxSize bounds the work that compressed sitemaps can cause.
	maxSize int

	seen                    map[weburl.URL]bool
	size, unusable, undated int
	firstUndated            string
	notes                   []string
}

func (o Options) readSitemap(in *input) (*Result, error) {
	var pages []sitemap.Entry
	urlBytes := 0
	walk := sitemapWalk{options: o, maxSize: maxIndexSize, seen: map[weburl.URL]bool{in.address: true}}
	walk.take = func(entries []sitemap.Entry) error {
		for _, entry := range entries {
			urlBytes += len(entry.URL.String()) + len(entry.Title)
		}
		if urlBytes > cdfcore.MaxSize {
			return fmt.Errorf("%w: the sitemap has more than 8 MiB of URLs and titles, which is the limit; import one part of it at a time", cdfcore.ErrTooLarge)
		}
		if pages == nil {
			pages = entries
		} else if pages = append(pages, entries...); len(pages) > sitemap.MaxURLs {
			return sitemap.ErrTooMany
		}
		return nil
	}
	// Going on without a sitemap would drop its pages from the copy.
	walk.fault = func(address weburl.URL, cause error) error {
		if address == in.address {
			return cause
		}
		return fmt.Errorf("the index lists %s, but %w", address, cause)
	}
	if err := walk.read(in); err != nil {
		return nil, err
	}
	channel, err := sitemap.Channel(pages)
	if err != nil && len(walk.notes) > 0 {
		return nil, fmt.Errorf("%w. %s", err, strings.TrimSuffix(walk.notes[0], "."))
	}
	if err != nil {
		return nil, err
	}
	if walk.unusable > 0 {
		walk.notes = append(walk.notes, fmt.Sprintf("Entries without a whole http or https URL were left out: %d.", walk.unusable))
	}
	if walk.undated > 0 {
		walk.notes = append(walk.notes, fmt.Sprintf("Dates that cannot be read for certain were left out: %d, the first for %s.", walk.undated, walk.firstUndated))
	}
	return &Result{Channel: channel, Format: Sitemap, URL: in.address.String(), Notes: walk.notes, entries: pages}, nil
}

func (w *sitemapWalk) read(in *input) error {
	if w.size += len(in.text); w.size > w.maxSize {
		return fmt.Errorf("the sitemaps have more than %s in all, which is the limit", words.Size(w.maxSize))
	}
	part, err := sitemap.Read(in.text, in.address)
	if err != nil {
		return w.fault(in.address, err)
	}
	in.text = ""
	w.unusable, w.undated, w.firstUndated = w.unusable+part.Unusable, w.undated+part.Undated, cmp.Or(w.firstUndated, part.FirstUndated)
	if len(w.notes) == 0 {
		w.notes = in.notes
	}
	if !part.Index {
		return w.take(part.Entries)
	}
	if w.options.Fetch == nil {
		return errors.New("this is a sitemap index, whose sitemaps have to be fetched: give its URL instead of its text")
	}
	addresses := make([]weburl.URL, len(part.Entries))
	for i, entry := range part.Entries {
		addresses[i] = entry.URL
	}
	return w.follow(addresses)
}

func (w *sitemapWalk) follow(addresses []weburl.URL) error {
	if len(w.seen)+len(addresses) > MaxSitemaps+1 {
		return fmt.Errorf("the index leads to more than %d sitemaps, which is the limit", MaxSitemaps)
	}
	// A crawl fetches together all that is asked for, so nothing is read until everything has come.
	files, wanted := map[weburl.URL]*File{}, []weburl.URL(nil)
	var pending error
	for _, address := range addresses {
		if w.seen[address] {
			continue
		}
		w.seen[address] = true
		switch file, err := w.options.Fetch(address.String()); {
		case err == nil:
			files[address], wanted = file, append(wanted, address)
		case errors.Is(err, source.ErrPending):
			pending = err
		default:
			if err := w.fault(address, err); err != nil {
				return err
			}
		}
	}
	for _, address := range wanted {
		if pending == nil {
			pending = w.readPart(address, files[address])
		}
	}
	return pending
}

func (w *sitemapWalk) readPart(address weburl.URL, file *File) error {
	in, err := w.options.open(file)
	switch {
	case err != nil:
		return w.fault(address, err)
	case in.format == Sitemap:
		return w.read(in)
	case in.format == "":
		return w.fault(address, errNotSitemap)
	}
	w.notes = append(w.notes, fmt.Sprintf("The index lists the feed %s, which was left out: import it on its own.", in.address))
	return nil
}

var errNotSitemap = errors.New("it is not a sitemap")
