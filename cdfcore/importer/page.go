package importer

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/site"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/discover"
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

func (o Options) readPage(notChannel *pageError) (*Result, error) {
	in := notChannel.page
	if in.namesChannel {
		return nil, notChannel
	}
	page, err := discover.Parse(in.contentType, in.body)
	if errors.Is(err, discover.ErrTooManyTags) {
		return nil, fmt.Errorf("%w: %w; import the site's feed or sitemap", cdfcore.ErrTooLarge, err)
	}
	if err != nil {
		return nil, err
	}
	var notes []string
	if candidates := discover.Candidates(page, in.address); !o.PageItself {
		for _, candidate := range candidates[:min(len(candidates), maxCandidates)] {
			result, note, err := o.follow(candidate)
			if result != nil || err != nil {
				return result, err
			}
			if note != "" {
				notes = append(notes, note)
			}
		}
	}
	channel := site.Page(page, in.address)
	if len(channel.Children) <= 1 && errorTitle.MatchString(channel.Title) {
		return nil, notChannel
	}
	return &Result{Channel: channel, Format: Page, URL: in.address.String(), Notes: notes}, nil
}

// follow imports what a page announces. A link that is merely dead gives a note, and the page itself will do.
func (o Options) follow(candidate discover.Candidate) (result *Result, note string, err error) {
	address := candidate.URL.WithoutUserinfo().String()
	if o.Fetch == nil {
		return nil, fmt.Sprintf("The page announces %s, which may make a better channel.", address), nil
	}
	file, err := o.Fetch(address)
	if errors.Is(err, source.ErrPending) || source.Temporary(err) {
		return nil, "", err
	}
	if err == nil {
		result, err = o.readFile(file)
		if err == nil {
			result.Notes = append([]string{fmt.Sprintf("The page announces %s, which was read in its place.", address)}, result.Notes...)
			return result, "", nil
		}
		if !errors.Is(err, cdfcore.ErrNotCDF) {
			return nil, "", fmt.Errorf("the page announces %s, but %w", address, err)
		}
	}
	if candidate.Kind == discover.Layer {
		return nil, "", nil
	}
	return nil, fmt.Sprintf("The page announces %s, but %s.", address, strings.TrimSuffix(err.Error(), ".")), nil
}
