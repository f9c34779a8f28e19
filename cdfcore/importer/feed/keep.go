package feed

import (
	"html"
	"slices"
	"strings"
	"time"
)

// Kept is how many posts, the newest, stay in a channel after they have left its feed.
const Kept = 200

// Keep appends those of the earlier posts that have left the feed but are still among the newest,
// and returns the posts to pass to it next time.
func (f *Feed) Keep(earlier []Post) []Post {
	// A post that moved keeps its ID, and one that got a new ID keeps its URL.
	ids, urls := make(map[string]bool, len(f.Posts)), make(map[string]bool, len(f.Posts))
	newest := make([]Post, 0, len(f.Posts)+len(earlier))
	for _, post := range f.Posts {
		ids[post.ID], urls[post.URL] = post.ID != "", true
		newest = append(newest, post)
	}
	departed := func(post Post) bool { return !ids[post.ID] && !urls[post.URL] }
	for _, post := range earlier {
		if departed(post) {
			newest = append(newest, post)
		}
	}
	// Without dates, the order in which posts appeared has to do.
	if !slices.ContainsFunc(newest, func(post Post) bool { return post.Date.IsZero() }) {
		slices.SortStableFunc(newest, func(a, b Post) int { return b.Date.Compare(a.Date) })
	}
	newest = newest[:min(len(newest), Kept)]
	for _, post := range newest {
		if departed(post) {
			f.Posts = append(f.Posts, post)
		}
	}
	return newest
}

// StandIn is a page made of what the feed carries of a post, for when the post's own cannot be had.
// The post's HTML is kept as it is: like any stored page, this one is served where nothing can run.
func (f *Feed) StandIn(post Post) []byte {
	var page strings.Builder
	page.Grow(len(post.HTML) + 1024)
	write := func(parts ...string) {
		for _, part := range parts {
			page.WriteString(part)
		}
	}
	title := html.EscapeString(post.Title)
	write("<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n",
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>", title, "</title>\n")
	// Outside Atom's xml:base, relative links are written for the post's own page.
	if post.Base != "" && post.Base != f.Self {
		write("<base href=\"", html.EscapeString(post.Base), "\">\n")
	}
	write("<style>body{max-width:42em;margin:2em auto;padding:0 1em;font:1.1em/1.5 Georgia,serif}",
		"img,video{max-width:100%;height:auto}pre{overflow:auto}</style>\n</head>\n<body>\n<header>\n<h1>", title, "</h1>\n<p><small>")
	if !post.Date.IsZero() {
		write(post.Date.Format(time.DateOnly), ". ")
	}
	write("This is the post as its feed carried it.</small></p>\n</header>\n<article>\n", post.HTML, "\n</article>\n")
	for _, attachment := range post.Attachments {
		if attachment != "" {
			write("<p><a href=\"", html.EscapeString(attachment), "\">", html.EscapeString(attachment), "</a></p>\n")
		}
	}
	write("</body>\n</html>\n")
	return []byte(page.String())
}
