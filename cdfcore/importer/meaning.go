package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/internal/core/discover"
	"github.com/channelbar/channelbar/internal/core/summary"
)

// Preview is Import as a first update would read the file, except that a site is shown by the links of its first page.
func (o Options) Preview(file *File, origin source.Origin) (*Result, error) {
	o.Fetch = origin.Fetch
	u := &update{Options: o, origin: origin, request: origin.Request(), preview: true}
	result, err := u.readFile(file)
	if page, isPage := errors.AsType[*pageError](err); isPage {
		result, err = u.interpret(page)
	}
	if err != nil {
		return nil, err
	}
	if result.As, result.Feeds = u.reading.As, u.reading.Feeds; result.feed != nil && result.announcedAs != "" {
		result.As = source.AsFeed
	}
	return result, nil
}

// interpret decides what a page's address stands for: what the subscriber says, or else what it stood
// for last time, or else the asker's default.
func (u *update) interpret(notChannel *pageError) (*Result, error) {
	page, err := parsePage(notChannel)
	if err != nil {
		return nil, err
	}
	u.reading.Feeds = page.feeds()
	switch settled := u.last.ViaPage && !u.last.Chosen; {
	case u.request.As == source.AsFeed:
		return u.asFeed(page)
	case u.request.As != "":
		return u.asPage(page, u.request.As)
	case !settled:
		return u.byDefault(page)
	case u.last.Site:
		return u.asPage(page, source.AsSite)
	case u.last.Format == Page:
		return u.asPage(page, source.AsLinks)
	}
	return u.asBefore(page)
}

func (u *update) byDefault(page *openPage) (*Result, error) {
	fallback := source.AsSite
	if u.request.Asker == source.Visitor || u.request.Cookies {
		fallback = source.AsLinks
	}
	candidates := slices.DeleteFunc(slices.Clone(page.candidates), func(candidate discover.Candidate) bool {
		return candidate.Kind == discover.Feed && u.request.Asker == source.CommandLine ||
			candidate.Elsewhere && u.request.Asker != source.Visitor
	})
	result, err := u.announced(page, candidates, false)
	if err != nil && !errors.Is(err, source.ErrPending) && !source.Temporary(err) {
		err = fmt.Errorf(`%w. The page can still be copied with "as" set to %s`, err, fallback)
	}
	if result != nil || err != nil {
		return result, err
	}
	return u.asPage(page, fallback)
}

func (u *update) asPage(page *openPage, as source.Meaning) (*Result, error) {
	if u.reading.As = as; as == source.AsSite && u.preview {
		page.partial = nil
	} else if as == source.AsSite {
		return u.asSite(page)
	}
	result, err := page.links()
	if err == nil && u.request.As == "" && u.last.HadItems && !u.last.Chosen && len(result.Channel.Children) == 0 {
		return nil, fmt.Errorf("the page, now titled %q, no longer links to anything on its site", result.Channel.Title)
	}
	return result, err
}

func (u *update) asFeed(page *openPage) (*Result, error) {
	feeds := u.likeLast(page.candidates, true)
	// A feed that is empty this once is still the same feed.
	result, err := u.announced(page, feeds, len(feeds) == 1 || len(u.last.Posts) > 0)
	if result != nil || err != nil {
		return result, err
	}
	return nil, page.lacks(`announces no feed; set "as" to site or links`)
}

// asBefore follows the page to the channel or feed that it led to last time.
func (u *update) asBefore(page *openPage) (*Result, error) {
	result, err := u.announced(page, u.likeLast(page.candidates, len(u.last.Posts) > 0), true)
	if result != nil || err != nil {
		return result, err
	}
	return nil, page.lacks("no longer announces the channel or feed that it did")
}

// likeLast is the candidate of last time while the page has it, so that no other feed stands in when that one is down.
func (u *update) likeLast(candidates []discover.Candidate, feedsOnly bool) (like []discover.Candidate) {
	for _, candidate := range candidates {
		switch {
		case feedsOnly && candidate.Kind != discover.Feed:
		case candidate.URL.WithoutUserinfo().String() == u.last.Announced:
			return []discover.Candidate{candidate}
		default:
			like = append(like, candidate)
		}
	}
	return like
}

// lacks is the error for a page that led to nothing: the reason, if it named something that could not be had.
func (p *openPage) lacks(what string) error {
	if len(p.notes) > 0 {
		return errors.New(strings.TrimSuffix(p.notes[0], "."))
	}
	return fmt.Errorf("the page, titled %q, %s", summary.Title(p.Document), what)
}
