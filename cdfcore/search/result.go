package search

import (
	"net/url"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
)

// Result is a page that answers a query.
type Result struct {
	URL, Title string
	// Anchor and Section are the id and the heading of the section that answers best. They are empty for the page's top.
	Anchor, Section string
	Snippet         string
	// Marks are where the query's words start and end in the Snippet, in bytes.
	Marks [][2]int
	// Score is higher for a better result, and can be compared with those from other indexes.
	Score float64
}

// Fragment is what to add to the page's address to open it at the section.
func (r Result) Fragment() string {
	if r.Anchor == "" {
		return ""
	}
	return (&url.URL{Fragment: r.Anchor}).String()
}

// Pieces is the snippet, cut at its marks.
func (r Result) Pieces() (pieces []api.SnippetPiece) {
	at := 0
	for _, mark := range r.Marks {
		pieces = append(pieces, api.SnippetPiece{Text: r.Snippet[at:mark[0]]}, api.SnippetPiece{Text: r.Snippet[mark[0]:mark[1]], Mark: true})
		at = mark[1]
	}
	return slices.DeleteFunc(append(pieces, api.SnippetPiece{Text: r.Snippet[at:]}), func(p api.SnippetPiece) bool { return p.Text == "" })
}

// At is the result as the API gives it, for a page whose stored copy is at a path.
func (r Result) At(copyPath string) api.SearchResult {
	return api.SearchResult{
		URL: r.URL, Title: r.Title, Snippet: r.Snippet, Copy: copyPath + r.Fragment(), Section: r.Section, Pieces: r.Pieces(), Score: r.Score,
	}
}
