package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/sitemap"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// MaxSitemaps is how many sitemaps an index may lead to.
const MaxSitemaps = 500

// maxIndexSize bounds the work that an index of compressed sitemaps can cause.
const maxIndexSize = 50 << 20

// sitemapWalk gathers the pages of a sitemap and of all that it leads to.
type sitemapWalk struct {
	options  Options
	pages    []sitemap.Entry
	unusable int
	seen     map[weburl.URL]bool
	size     int
	notes    []string
}

func (o Options) readSitemap(in *input) (*Result, error) {
	walk := sitemapWalk{options: o, seen: map[weburl.URL]bool{in.address: true}}
	if err := walk.read(in); err != nil {
		return nil, err
	}
	channel, err := sitemap.Channel(walk.pages)
	if err != nil && len(walk.notes) > 0 {
		return nil, fmt.Errorf("%w. %s", err, strings.TrimSuffix(walk.notes[0], "."))
	}
	if err != nil {
		return nil, err
	}
	if walk.unusable > 0 {
		walk.notes = append(walk.notes, fmt.Sprintf("Entries without a whole http or https URL were left out: %d.", walk.unusable))
	}
	return &Result{Channel: channel, Format: Sitemap, URL: in.address.String(), Notes: walk.notes}, nil
}

func (w *sitemapWalk) read(in *input) error {
	if w.size += len(in.text); w.size > maxIndexSize {
		return errors.New("the sitemaps have more than 50 MiB in all, which is the limit; import one of them at a time")
	}
	part, err := sitemap.Read(in.text, in.address)
	if err != nil {
		return err
	}
	w.unusable += part.Unusable
	if part.Index {
		return w.readIndex(part.Entries)
	}
	if w.pages == nil {
		w.pages = part.Entries
	} else if w.pages = append(w.pages, part.Entries...); len(w.pages) > sitemap.MaxURLs {
		return sitemap.ErrTooMany
	}
	return nil
}

func (w *sitemapWalk) readIndex(entries []sitemap.Entry) error {
	if w.options.Fetch == nil {
		return errors.New("this is a sitemap index, whose sitemaps have to be fetched: give its URL instead of its text")
	}
	if len(w.seen)+len(entries) > MaxSitemaps+1 {
		return fmt.Errorf("the index leads to more than %d sitemaps, which is the limit; import one of them at a time", MaxSitemaps)
	}
	// A crawl fetches together all that is asked for, so nothing is read until everything has come.
	var files []*File
	var pending error
	for _, entry := range entries {
		if w.seen[entry.URL] {
			continue
		}
		w.seen[entry.URL] = true
		switch file, err := w.options.Fetch(entry.URL.String()); {
		case err == nil:
			files = append(files, file)
		case errors.Is(err, source.ErrPending):
			pending = err
		default:
			// Going on without it would drop its pages from the copy.
			return fmt.Errorf("the index lists %s, but %w", entry.URL, err)
		}
	}
	if pending != nil {
		return pending
	}
	for _, file := range files {
		if err := w.readPart(file); err != nil {
			return err
		}
	}
	return nil
}

func (w *sitemapWalk) readPart(file *File) error {
	in, err := w.options.open(file)
	switch {
	case err != nil:
	case in.format == Sitemap:
		err = w.read(in)
	case in.format == "":
		err = errors.New("it is not a sitemap")
	default:
		w.notes = append(w.notes, fmt.Sprintf("The index lists the feed %s, which was left out: import it on its own.", in.address))
	}
	if err == nil || errors.Is(err, sitemap.ErrTooMany) {
		return err
	}
	address, _ := parseAddress(file.URL)
	return fmt.Errorf("the index lists %s, but %w", address, err)
}
