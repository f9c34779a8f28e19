// Package discover finds the channel or feed that a web page announces.
package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// Kind is what a candidate is expected to be.
type Kind string

// The kinds of Candidate.
const (
	// CDF is a channel file.
	CDF Kind = "cdf"
	// Layer is the source of a hidden LAYER, by which a page for Netcaster names its CDF. Pages
	// hid other things that way too, so only fetching it tells.
	Layer Kind = "layer"
	// Feed is RSS, Atom or JSON Feed.
	Feed Kind = "feed"
)

// Candidate is an http or https address that a page offers for subscribing.
type Candidate struct {
	URL   weburl.URL
	Kind  Kind
	Title string
	// Elsewhere marks a mere link to a channel on another host.
	Elsewhere bool
}

// maxOfAKind bounds the candidates of one rank.
const maxOfAKind = 20

var (
	ofComments = regexp.MustCompile(`(?i)\b(?:comments?|[ck]omm?entai?r(?:e|es|ios?|er)?|commenti)\b`)
	wrapperTag = regexp.MustCompile(`</?(?:span|center|blockquote|div)(?: [^<>]*)?>`)
	addChannel = regexp.MustCompile(`(?i)\baddChannel\s*\(\s*["']([^"']+)["']`)
)

// Base is the address that the page's relative URLs resolve against.
func Base(page *goquery.Document, url weburl.URL) weburl.URL {
	if href, ok := page.Find("base[href]").Attr("href"); ok {
		if base, err := url.Resolve(href); err == nil {
			return base
		}
	}
	return url
}

// Candidates lists what the page at url offers, best first. A site's own channel comes before its
// feeds, of which those of comments are last, and all come before a link to a channel on another host, which is likely somebody else's.
func Candidates(page *goquery.Document, url weburl.URL) []Candidate {
	base := Base(page, url)
	var found, comments, elsewhere []Candidate
	seen := map[weburl.URL]bool{url.WithoutFragment(): true}
	add := func(list *[]Candidate, target weburl.URL, kind Kind, title string) {
		if target = target.WithoutFragment(); target.IsWeb() && !seen[target] && len(*list) < maxOfAKind {
			seen[target] = true
			*list = append(*list, Candidate{URL: target, Kind: kind, Title: plain.Line(title, plain.TitleLength), Elsewhere: list == &elsewhere})
		}
	}
	// A reference that does not parse gives the zero URL, which add leaves out.
	resolve := func(element *goquery.Selection, attribute string) weburl.URL {
		target, _ := base.Resolve(element.AttrOr(attribute, ""))
		return target
	}

	for _, link := range page.Find("link[href]").EachIter() {
		if target := resolve(link, "href"); namesCDF(link, target) {
			add(&found, target, CDF, link.AttrOr("title", ""))
		}
	}
	for _, ref := range scriptedChannels(page) {
		target, _ := base.Resolve(ref)
		add(&found, target, CDF, "")
	}
	for _, anchor := range page.Find("a[href], area[href]").EachIter() {
		if target := resolve(anchor, "href"); !namesCDF(anchor, target) {
			continue
		} else if sameSite(target, url) {
			add(&found, target, CDF, anchor.Text())
		} else {
			add(&elsewhere, target, CDF, anchor.Text())
		}
	}
	for _, layer := range page.Find("layer[src]").EachIter() {
		if visibility := strings.ToLower(layer.AttrOr("visibility", "")); visibility == "hidden" || visibility == "hide" {
			add(&found, resolve(layer, "src"), Layer, "")
		}
	}
	for _, link := range page.Find("link[href]").EachIter() {
		if !namesFeed(link) {
			continue
		}
		if target, title := resolve(link, "href"), link.AttrOr("title", ""); ofComments.MatchString(title + " " + target.RequestURI()) {
			add(&comments, target, Feed, title)
		} else {
			add(&found, target, Feed, title)
		}
	}
	return slices.Concat(found, comments, elsewhere)
}

// scriptedChannels finds window.external.AddChannel("..."), which the period's buttons called.
func scriptedChannels(page *goquery.Document) (refs []string) {
	for _, element := range page.Find("script, [onclick], a[href]").EachIter() {
		code := element.AttrOr("onclick", "") + element.AttrOr("href", "")
		if goquery.NodeName(element) == "script" {
			code = element.Text()
		}
		for _, match := range addChannel.FindAllStringSubmatch(code, -1) {
			refs = append(refs, match[1])
		}
	}
	return refs
}

func namesCDF(element *goquery.Selection, target weburl.URL) bool {
	mediaType := links.MediaType(element.AttrOr("type", ""))
	return mediaType == "application/x-cdf" || mediaType == "application/cdf" ||
		strings.HasSuffix(strings.ToLower(target.Path()), ".cdf")
}

func namesFeed(link *goquery.Selection) bool {
	rel := strings.Fields(strings.ToLower(link.AttrOr("rel", "")))
	switch links.MediaType(link.AttrOr("type", "")) {
	case "application/rss+xml", "application/atom+xml", "application/feed+json":
		return slices.Contains(rel, "alternate") || slices.Contains(rel, "feed")
	}
	return false
}

func sameSite(a, b weburl.URL) bool {
	return strings.TrimPrefix(a.Hostname(), "www.") == strings.TrimPrefix(b.Hostname(), "www.")
}
