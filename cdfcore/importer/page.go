package importer

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/site"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/discover"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// maxCandidates is how many of the channels and feeds that a page announces are tried.
const maxCandidates = 4

// pageError is the error for a file that is an HTML page, where only a channel or feed will do.
type pageError struct {
	error
	page *input
}

func (e *pageError) Unwrap() error { return e.error }

func isPage(in *input, doc *cdfcore.Document) bool {
	if strings.Contains(doc.WhatItIs(), "HTML page") {
		return true
	}
	// Old pages start with any tag, and servers call every unknown file text/html.
	mediaType := links.MediaType(in.contentType)
	return len(doc.Tree.Top) > 0 && doc.Tree.Top[0].Name != "OPML" &&
		(mediaType == "text/html" || mediaType == "application/xhtml+xml" || doc.Tree.Top[0].Name == "TITLE")
}

// namesChannel reports whether a file's name or URL promises a channel, feed or sitemap. A
// page there is an error page or a sign-in form, and must not be imported in its place.
func namesChannel(name string) bool {
	if address, err := weburl.Parse(name); err == nil && address.IsWeb() {
		name = address.Path()
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".cdf", ".cdx", ".rss", ".rdf", ".atom", ".xml", ".json", ".gz":
		return true
	}
	return false
}

var errorTitle = regexp.MustCompile(`(?i)^(?:http |error )*[45]\d\d\b|^(?:error|forbidden|bad gateway|(?:page |file )?not found|service unavailable|internal server error)$`)

// openPage is a page that has been parsed.
type openPage struct {
	*goquery.Document
	address    weburl.URL
	candidates []discover.Candidate
	// refusal says that it is no channel, and partial that only its start was parsed.
	refusal, partial error
	notes            []string
}

func parsePage(notChannel *pageError) (*openPage, error) {
	in := notChannel.page
	if in.namesChannel {
		return nil, notChannel
	}
	page := &openPage{address: in.address, refusal: notChannel}
	var err error
	body := links.Start(in.body, cdfcore.MaxSize)
	if len(body) < len(in.body) {
		page.partial = fmt.Errorf("%w: a page may have at most %d MiB", cdfcore.ErrTooLarge, cdfcore.MaxSize>>20)
	}
	for ; page.Document == nil; body = body[:len(body)/2] {
		if page.Document, err = discover.Parse(in.contentType, body); errors.Is(err, discover.ErrTooManyTags) {
			page.partial = fmt.Errorf("%w: %w; import the site's feed or sitemap", cdfcore.ErrTooLarge, err)
		} else if err != nil {
			return nil, err
		}
	}
	page.candidates = discover.Candidates(page.Document, in.address)
	return page, nil
}

func (o Options) readPage(notChannel *pageError) (*Result, error) {
	page, err := parsePage(notChannel)
	if err != nil {
		return nil, err
	}
	if !o.PageItself {
		if result, err := o.announced(page, page.candidates, false); result != nil || err != nil {
			return result, err
		}
	}
	return page.links()
}

// links makes a channel of the page and the pages that it links to.
func (p *openPage) links() (*Result, error) {
	if p.partial != nil {
		return nil, p.partial
	}
	channel, whole := site.Page(p.Document, p.address)
	if !whole {
		return nil, fmt.Errorf("%w: the page's links come to more than 6 MiB, which is the limit", cdfcore.ErrTooLarge)
	}
	if len(channel.Children) <= 1 && errorTitle.MatchString(channel.Title) {
		return nil, p.refusal
	}
	return &Result{Channel: channel, Format: Page, URL: p.address.String(), Notes: p.notes}, nil
}

// announced imports the first of the candidates that is a channel or a feed, which must have posts
// unless evenEmpty. Its result is nil if there is none, and the page's notes then say why.
func (o Options) announced(page *openPage, candidates []discover.Candidate, evenEmpty bool) (*Result, error) {
	for _, candidate := range candidates[:min(len(candidates), maxCandidates)] {
		address := candidate.URL.WithoutUserinfo().String()
		result, note, err := o.follow(address)
		switch {
		case err != nil:
			return nil, err
		case result == nil && candidate.Kind != discover.Layer:
			page.notes = append(page.notes, note)
		case result == nil:
		case result.feed != nil && len(result.feed.Posts) == 0 && !evenEmpty:
			page.notes = append(page.notes, fmt.Sprintf("The page announces the feed %s, but it has no posts.", address))
		default:
			notes := []string{fmt.Sprintf("The page announces %s, which was read in its place.", address)}
			if result.announcedAs = address; result.feed != nil {
				notes = append(notes, page.otherFeeds(address)...)
			}
			result.Notes = append(notes, result.Notes...)
			return result, nil
		}
	}
	return nil, nil
}

func (p *openPage) feeds() (feeds []source.Feed) {
	for _, candidate := range p.candidates {
		if candidate.Kind == discover.Feed {
			feeds = append(feeds, source.Feed{URL: candidate.URL.WithoutUserinfo().String(), Title: candidate.Title})
		}
	}
	return feeds
}

func (p *openPage) otherFeeds(taken string) (note []string) {
	var others []string
	for _, feed := range p.feeds() {
		if feed.URL != taken && feed.Title != "" {
			others = append(others, fmt.Sprintf("%s (%s)", feed.URL, feed.Title))
		} else if feed.URL != taken {
			others = append(others, feed.URL)
		}
	}
	if others == nil {
		return nil
	}
	return []string{plain.Line("Its other feeds can be given by their own addresses: "+strings.Join(others, ", ")+".", 2*plain.AbstractLength)}
}

// follow imports what a page announces. A link that is merely dead gives a note, and the page itself will do.
func (o Options) follow(address string) (result *Result, note string, err error) {
	if o.Fetch == nil {
		return nil, fmt.Sprintf("The page announces %s, which may make a better channel.", address), nil
	}
	file, err := o.Fetch(address)
	if errors.Is(err, source.ErrPending) || source.Temporary(err) {
		return nil, "", err
	}
	if err == nil {
		if result, err = o.readFile(file); err == nil {
			return result, "", nil
		}
		if !errors.Is(err, cdfcore.ErrNotCDF) && !errors.Is(err, errBlankFeed) {
			return nil, "", fmt.Errorf("the page announces %s, but %w", address, err)
		}
	}
	return nil, fmt.Sprintf("The page announces %s, but %s.", address, strings.TrimSuffix(err.Error(), ".")), nil
}
