package feed

import "strings"

// role is what an element is to the reader. One that has none is passed over, and what it holds is not.
type role uint8

const (
	_ role = iota
	// root and channel hold the whole feed, and post one of its posts.
	root
	channel
	post
	// text holds a line, and body the HTML of a post.
	text
	body
	// pointer says all in its attributes, so its end tag is not waited for.
	pointer
	// group holds elements that gofeed looks for inside it.
	group
	// other holds the title, link or dates of something else than the feed or post that it is in.
	other
)

// roles are keyed by an element's name under its namespace's usual prefix. Atom is read as RSS
// whose elements are all in Atom's namespace, so either format may use the other's.
var roles = map[string]role{
	"rss": root, "rdf": root, "rdf:rdf": root, "atom:feed": root, "channel": channel,
	"item": post, "entry": post, "atom:entry": post, "atom:item": post,

	"title": text, "atom:title": text, "dc:title": text, "itunes:title": text, "media:title": text,
	"link": text, "guid": text, "atom:id": text, "url": text, "atom:icon": text, "atom:logo": text,
	"date:published": text, "date:built": text, "dc:date": text,
	"dcterms:modified": text, "dcterms:issued": text, "dcterms:created": text,
	"atom:updated": text, "atom:modified": text, "atom:published": text, "atom:issued": text, "atom:created": text,
	"ttl": text, "hour": text, "day": text, "sy:updateperiod": text, "sy:updatefrequency": text,

	"description": body, "content:encoded": body, "dc:description": body, "itunes:summary": body, "media:description": body,
	"atom:summary": body, "atom:content": body, "atom:subtitle": body, "atom:tagline": body,

	"atom:link": pointer, "enclosure": pointer, "itunes:image": pointer, "channelbar:unlisted": pointer,

	"image": group, "skiphours": group, "skipdays": group,

	"textinput": other, "source": other, "author": other, "atom:source": other, "atom:author": other, "atom:contributor": other,
}

// aliases are the names under which some elements are read.
var aliases = map[string]string{
	"content": "content:encoded", "fullitem": "content:encoded", "summary": "dc:description",
	"updated": "atom:updated", "published": "atom:published", "id": "atom:id",
	"atom:description": "description", "atom:guid": "guid", "atom:enclosure": "enclosure",
	// Under their own names, gofeed would try some 200 layouts on each of these dates.
	"pubdate": "date:published", "atom:pubdate": "date:published", "lastbuilddate": "date:built",
}

// repeats reports whether more than the first of such elements is read.
func repeats(name string) bool {
	return name == "link" || name == "atom:link" || name == "enclosure" || name == "hour" || name == "day"
}

// inHTML reports whether a body that was left unescaped may well hold such an element.
func inHTML(written string) bool {
	return written == "title" || written == "link" || written == "summary" || written == "content"
}

// namespaces are the usual prefixes, by a part of the namespace's name that its versions and misspellings share.
var namespaces = [][2]string{
	{"w3.org/2005/atom", "atom"}, {"purl.org/atom/ns", "atom"}, {"/dc/elements", "dc"}, {"/dc/terms", "dcterms"},
	{"/modules/content", "content"}, {"/modules/syndication", "sy"}, {"itunes.com/dtds", "itunes"},
	{"search.yahoo.com/mrss", "media"}, {"rdf-syntax-ns", "rdf"}, {"urn:x-channelbar:atom", "channelbar"},
	{"purl.org/rss/1.0", ""}, {"netscape.com/rdf", ""}, {"userland.com/rss", ""},
}

func usualPrefix(namespace string) (prefix string, known bool) {
	namespace = strings.ToLower(namespace)
	if strings.Contains(namespace, "/rss/1.0/modules/") && !strings.Contains(namespace, "content") && !strings.Contains(namespace, "syndication") {
		return "", false
	}
	for _, usual := range namespaces {
		if strings.Contains(namespace, usual[0]) {
			return usual[1], true
		}
	}
	return "", false
}
