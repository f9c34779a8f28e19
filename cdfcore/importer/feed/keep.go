package feed

import (
	"fmt"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/internal/core/words"
)

// maxKeptBytes bounds the titles, abstracts and URLs of a channel that has outgrown its feed.
const maxKeptBytes = 6 << 20

// Keep appends those of the earlier posts that have left the feed, and returns the posts to pass to it next time.
// Past MaxPosts, or 6 MiB of their text, those that left longest ago go, with a note.
func (f *Feed) Keep(earlier []Post) []Post {
	departed := unmatched(earlier, f.Posts)
	size := 0
	for _, post := range f.Posts {
		size += post.size()
	}
	for i, post := range departed {
		if size += post.size(); size > maxKeptBytes || len(f.Posts) == MaxPosts {
			f.Notes = append(f.Notes, fmt.Sprintf("The channel is full, so it no longer lists the %s that left the feed first.", words.Count(len(departed)-i, "post")))
			break
		}
		f.Posts = append(f.Posts, post)
	}
	return slices.Clone(f.Posts)
}

func (p Post) size() int {
	size := len(p.ID) + len(p.URL) + len(p.Title) + len(p.Abstract)
	for _, url := range p.Attachments {
		size += len(url)
	}
	return size
}

// likeness is one way to tell that a post is an earlier one. Any of a post's identifier, link and title
// may change, or be shared with other posts, so the ways are tried from the surest down.
type likeness struct {
	// key is what the two must share. It does not apply to a post whose first part is empty.
	key func(p *Post) []string
	// shared lets several posts have the key. Otherwise it counts only if one has it on each side.
	shared bool
	// unless, if set, tells two posts apart all the same.
	unless func(a, b *Post) bool
}

var likenesses = []likeness{
	{shared: true, key: func(p *Post) []string { return []string{p.URL, p.ID, p.Title, p.Date.String()} }},
	{shared: true, key: func(p *Post) []string { return []string{p.URL, p.ID, p.Title, p.Abstract} }},
	{key: func(p *Post) []string { return []string{p.ID, p.URL} }},
	{key: func(p *Post) []string { return []string{p.ID, p.Title} }},
	{
		key:    func(p *Post) []string { return []string{p.URL, p.Title} },
		unless: func(a, b *Post) bool { return namedApart(a, b) && datedApart(a, b) && a.Abstract != b.Abstract },
	},
	{key: func(p *Post) []string { return []string{p.ID} }, unless: datedApart},
	{
		key:    func(p *Post) []string { return []string{p.URL} },
		unless: func(a, b *Post) bool { return namedApart(a, b) || datedApart(a, b) },
	},
	{
		key: func(p *Post) []string { return []string{p.Title} },
		unless: func(a, b *Post) bool {
			// A post without a page is named by its text, so a correction moves it.
			sameText := a.Abstract == b.Abstract || a.Pageless && b.Pageless && !a.Published.IsZero()
			return namedApart(a, b) || datedApart(a, b) || !sameText
		},
	},
}

// namedApart leaves out an identifier that only repeats the link.
func namedApart(a, b *Post) bool {
	return a.ID != b.ID && a.ID != "" && b.ID != "" && (a.ID != a.URL || b.ID != b.URL)
}

func datedApart(a, b *Post) bool {
	return !a.Published.IsZero() && !b.Published.IsZero() && !a.Published.Equal(b.Published)
}

// unmatched are the earlier posts that no current one is the same as.
func unmatched(earlier, current []Post) (left []Post) {
	matched, taken, toMatch := make([]bool, len(earlier)), make([]bool, len(current)), min(len(earlier), len(current))
	for _, like := range likenesses {
		if toMatch == 0 {
			break
		}
		before, now := like.index(earlier), like.index(current)
		for key, olds := range before {
			news := now[key]
			if !like.shared && (len(olds) != 1 || len(news) != 1 || like.unless != nil && like.unless(&earlier[olds[0]], &current[news[0]])) {
				continue
			}
			olds = slices.DeleteFunc(olds, func(i int) bool { return matched[i] })
			news = slices.DeleteFunc(news, func(i int) bool { return taken[i] })
			for i := range min(len(olds), len(news)) {
				matched[olds[i]], taken[news[i]] = true, true
				toMatch--
			}
		}
	}
	for i, post := range earlier {
		if !matched[i] {
			left = append(left, post)
		}
	}
	return left
}

func (l likeness) index(posts []Post) map[uint64][]int {
	index := make(map[uint64][]int, len(posts))
	for i := range posts {
		if parts := l.key(&posts[i]); parts[0] != "" {
			key := source.Digest(parts...)
			index[key] = append(index[key], i)
		}
	}
	return index
}
