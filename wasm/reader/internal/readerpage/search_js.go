package readerpage

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

const (
	resultsAtOnce = 20
	mostResults   = 100
	// typingPause is waited before a query goes to the instance, and indexingPoll while pages are being indexed.
	typingPause  = 150 * time.Millisecond
	indexingPoll = 500 * time.Millisecond
)

// pageSearch is the search of the stored pages' text.
type pageSearch struct {
	wanted, answered searchQuery
	api.SearchResults
	problem error
	running bool
}

type searchQuery struct {
	text  string
	limit int
	// copies changes when any channel's pages do.
	copies string
}

func (p *page) search(query string) {
	p.replaceRoute(route{query: query})
	p.shownHeadlines = headlinesAtOnce
	p.searchPages(resultsAtOnce)
}

func (p *page) focusSearch() {
	if p.route.channel != "" || p.route.view != "" {
		p.visit(route{})
	}
	p.paneOpen = false
	p.draw()
	if box := ui.ByID("search"); box != nil {
		box.Focus()
	}
}

// searchable are the ids of the copies on this device, and of those that only the instance has.
func (p *page) searchable() (onDevice, onInstance []string, versions string) {
	for _, c := range p.channels {
		if c.Copy.Snapshot != "" {
			onDevice = append(onDevice, c.ID)
		} else if c.Snapshot != "" {
			onInstance = append(onInstance, c.ID)
		}
		versions += c.Snapshot + c.Copy.Snapshot
	}
	return onDevice, onInstance, versions
}

// searchPages asks for one query at a time, and then for the latest that has been typed meanwhile.
func (p *page) searchPages(limit int) {
	s := &p.pageSearch
	_, _, versions := p.searchable()
	s.wanted = searchQuery{strings.TrimLeft(p.route.query, " "), limit, versions}
	if s.running {
		return
	}
	s.running = true
	go func() {
		for s.wanted != s.answered || len(s.Indexing) > 0 && p.route.query != "" {
			if s.wanted == s.answered {
				time.Sleep(indexingPoll)
			}
			if _, onInstance, _ := p.searchable(); len(onInstance) > 0 {
				time.Sleep(typingPause)
			}
			query := s.wanted
			s.SearchResults, s.problem = p.findPages(query)
			s.answered = query
			p.draw()
		}
		s.running = false
	}()
}

func (p *page) findPages(query searchQuery) (found api.SearchResults, problem error) {
	onDevice, onInstance, _ := p.searchable()
	if query.text == "" {
		return found, nil
	}
	if len(onDevice) > 0 {
		var reply browser.TextReply
		reply, _, problem = browser.AskText(browser.TextRequest{Search: &browser.SearchRequest{IDs: onDevice, Query: query.text, Limit: query.limit}}, nil)
		found = reply.SearchResults
	}
	if len(onInstance) > 0 {
		more, err := p.reader.Instance.Search(onInstance, query.text, query.limit)
		if errors.Is(err, instance.ErrUnreachable) {
			err = errors.New("channels that are not kept offline were not searched, since the instance cannot be reached")
		}
		found.Results, found.Indexing, problem = append(found.Results, more.Results...), append(found.Indexing, more.Indexing...), cmp.Or(problem, err)
	}
	slices.SortStableFunc(found.Results, func(a, b api.SearchResult) int { return cmp.Compare(b.Score, a.Score) })
	found.Results = found.Results[:min(len(found.Results), query.limit)]
	return found, problem
}

// indexCopy is called after a sync, so that the first search need not wait. That search tries again if this fails.
func indexCopy(id string) { _, _, _ = browser.AskText(browser.TextRequest{Index: id}, nil) }

func (p *page) resultList() *ui.Node {
	s := &p.pageSearch
	if onDevice, onInstance, _ := p.searchable(); strings.TrimSpace(p.route.query) == "" || len(onDevice)+len(onInstance) == 0 {
		return nil
	}
	list := ui.El("ol results")
	for _, result := range s.Results {
		list.Add(p.resultItem(result))
	}
	outcome := ""
	switch {
	case len(s.Indexing) > 0:
		outcome = "Still indexing pages, so more may be found."
	case len(s.Results) > 0:
	case s.wanted != s.answered:
		outcome = "Searching…"
	case s.problem == nil:
		outcome = "No stored page has all those words."
	}
	problem := ""
	if s.problem != nil {
		problem = s.problem.Error()
	}
	more := len(s.Results) > 0 && len(s.Results) == s.answered.limit && s.answered.limit < mostResults
	return ui.El("section card headline-card", ui.Say("h2", "In pages"), ui.Say("p muted outcome", outcome).Attr("role", "status"), list,
		parts.Notice("warning", problem), ui.If(more, ui.Button("quiet", "Show more", "more-results", ""))).Attr("aria-label", "Pages found")
}

func (p *page) resultItem(result api.SearchResult) *ui.Node {
	at := slices.IndexFunc(p.channels, func(c *channel) bool { return c.ID == result.Channel })
	if at < 0 {
		return nil
	}
	c, snippet := p.channels[at], ui.El("p snippet")
	for _, piece := range result.Pieces {
		if piece.Mark {
			snippet.Add(ui.Say("mark", piece.Text))
		} else {
			snippet.Add(ui.Text(piece.Text))
		}
	}
	source := c.title()
	if result.Section != "" {
		source += " · " + result.Section
	}
	to := route{channel: c.URL, page: c.addressOf(result.Copy)}
	return ui.El("li", ui.Say("a", cmp.Or(result.Title, result.URL)).Attr("href", to.fragment()), snippet, ui.Say("p muted small", source))
}
