package api

// SearchResults answers GET /api/search.
type SearchResults struct {
	// Results are best first.
	Results []SearchResult `json:"results"`
	// Indexing lists the channels whose newest pages could not be searched yet.
	Indexing []string `json:"indexing,omitempty"`
}

// SearchResult is a page that answers a query.
type SearchResult struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Snippet string `json:"snippet"`
	// Copy leads to the stored page, at the section that answers best.
	Copy string `json:"copy"`
	// Section is that section's heading, unless it is the top of the page.
	Section string `json:"section,omitempty"`
	// Pieces are the snippet, cut at the query's words.
	Pieces  []SnippetPiece `json:"pieces"`
	Score   float64        `json:"score"`
	Channel string         `json:"channel,omitempty"`
}

// SnippetPiece is plain text, which is marked if it answers the query.
type SnippetPiece struct {
	Text string `json:"text"`
	Mark bool   `json:"mark,omitempty"`
}
