package feed

import (
	"bytes"
	"html"
	"time"
)

// StandIn is a page made of what the feed carries of a post, for when the post's own cannot be had.
// The post's HTML is kept as it is: like any stored page, this one is served where nothing can run.
func (f *Feed) StandIn(post Post) []byte {
	var page bytes.Buffer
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
	if post.Base != "" {
		write("<base href=\"", html.EscapeString(post.Base), "\">\n")
	}
	write("<style>body{max-width:42em;margin:2em auto;padding:0 1em;font:1.1em/1.5 Georgia,serif}",
		"img,video{max-width:100%;height:auto}pre{overflow:auto}</style>\n</head>\n<body>\n<header>\n<h1>", title, "</h1>\n<p><small>")
	if !post.Date.IsZero() {
		write(post.Date.Format(time.DateOnly), ". ")
	}
	write("This is the post as its feed carried it.</small></p>\n</header>\n<article>\n", post.HTML, "\n</article>\n")
	for _, attachment := range post.Attachments {
		write("<p><a href=\"", html.EscapeString(attachment), "\">", html.EscapeString(attachment), "</a></p>\n")
	}
	write("</body>\n</html>\n")
	return page.Bytes()
}
