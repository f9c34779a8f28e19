// Package fold arranges a flat list of pages into subchannels that follow their paths.
package fold

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// maxDepth is the deepest subchannel. Pages further down are listed at that depth.
const maxDepth = 8

// maxFolders bounds the folders that hold no page of their own, of which one path can make eight. After that, a page
// is listed in the nearest folder that exists.
const maxFolders = 10_000

// Tree is a folder, with the pages and folders in it in the order in which they were first met.
// The zero Tree is an empty root.
type Tree struct {
	// FlatDates, on the root, makes no folders of the year, month and day in a path.
	FlatDates bool
	// folders, on the root, counts those that were made on the way to a page.
	folders int

	name     string
	page     *cdfcore.Node
	children []*Tree
	byName   map[string]*Tree
}

// Add places a page at a slash-separated, URL-escaped path. The page of "docs", "docs/" or
// "docs/index.html" becomes the cover of the subchannel that holds the rest of "docs/".
// A page without a title is named after its path.
func (t *Tree) Add(location string, page *cdfcore.Node) {
	location = Place(location)
	parent, place := t, t
	for depth := 0; location != ""; depth++ {
		name, rest := t.firstStep(location)
		if isNew := rest != "" && place.named(name) == nil; depth == maxDepth || isNew && t.folders == maxFolders {
			name, rest = location, ""
		} else if isNew {
			t.folders++
		}
		location = rest
		if name != "" {
			parent, place = place, place.child(name)
		}
	}
	if place.page != nil {
		place = &Tree{name: place.name}
		parent.children = append(parent.children, place)
	}
	place.page = page
}

// Place is the same for all the ways of writing one page's path.
func Place(location string) string {
	location, query, hasQuery := strings.Cut(location, "?")
	if folder, file := path.Split(location); IsIndex(file) {
		location = folder
	}
	location = strings.Trim(location, "/")
	if hasQuery {
		location += "?" + strings.ReplaceAll(query, "/", "%2F")
	}
	return location
}

var dated = regexp.MustCompile(`^(?:19|20)\d\d/(?:[01]?\d/(?:[0-3]?\d/)?)?`)

// DateIn is the year, month and day that a path goes through, as far as it does, or "".
func DateIn(location string) string {
	for found := true; found; _, location, found = strings.Cut(location, "/") {
		if date := dated.FindString(location); date != "" {
			return date
		}
	}
	return ""
}

func (t *Tree) firstStep(location string) (name, rest string) {
	date := ""
	if t.FlatDates {
		date = dated.FindString(location)
	}
	name, rest, _ = strings.Cut(location[len(date):], "/")
	return date + name, rest
}

// IsIndex reports whether a file has a name that servers answer with for its folder.
func IsIndex(file string) bool {
	stem, extension, _ := strings.Cut(strings.ToLower(file), ".")
	return (stem == "index" || stem == "default") && isPageExtension(extension)
}

func isPageExtension(extension string) bool {
	switch strings.ToLower(extension) {
	case "html", "htm", "shtml", "xhtml", "php", "asp", "aspx", "jsp":
		return true
	}
	return false
}

// fewChildren are searched without a map, which would weigh more than they do.
const fewChildren = 8

func (t *Tree) named(name string) *Tree {
	for _, child := range t.children[:min(len(t.children), fewChildren)] {
		if child.name == name {
			return child
		}
	}
	return t.byName[name]
}

func (t *Tree) child(name string) *Tree {
	child := t.named(name)
	if child != nil {
		return child
	}
	child = &Tree{name: name}
	if t.children = append(t.children, child); len(t.children) > fewChildren {
		if t.byName == nil {
			t.byName = map[string]*Tree{}
		}
		t.byName[name] = child
	}
	return child
}

// Channel is the tree as a channel. Its cover page and title are those of the root's page, if it has one.
func (t *Tree) Channel() *cdfcore.Channel {
	channel := &cdfcore.Channel{Node: *cmp.Or(t.page, &cdfcore.Node{})}
	channel.Kind = cdfcore.KindChannel
	channel.Children = t.nodes()
	return channel
}

func (t *Tree) nodes() []*cdfcore.Node {
	nodes := make([]*cdfcore.Node, len(t.children))
	for i, child := range t.children {
		nodes[i] = child.node()
	}
	return nodes
}

func (t *Tree) node() *cdfcore.Node {
	title := Title(t.name)
	// A folder that holds nothing but another folder is one step, as in "2024 / 05".
	for t.page == nil && len(t.children) == 1 && len(t.children[0].children) > 0 {
		t = t.children[0]
		title += " / " + Title(t.name)
	}
	node := t.page
	if node == nil {
		node = &cdfcore.Node{}
	}
	node.Kind, node.Title = cdfcore.KindItem, cmp.Or(node.Title, title)
	if len(t.children) > 0 {
		node.Kind, node.Children = cdfcore.KindChannel, t.nodes()
	}
	return node
}

// Title makes words of a name in a URL's path: "tide-tables.html" becomes "Tide tables".
func Title(name string) string {
	if last := name[strings.LastIndexByte(name, '/')+1:]; dated.MatchString(name) && strings.ContainsFunc(last, unicode.IsLetter) {
		name = last
	}
	if extension := path.Ext(name); extension != "" && isPageExtension(extension[1:]) {
		name = strings.TrimSuffix(name, extension)
	}
	if decoded, err := url.PathUnescape(name); err == nil && utf8.ValidString(decoded) {
		name = decoded
	}
	// A name without letters, such as a date, needs its dashes.
	if !strings.ContainsFunc(name, unicode.IsLetter) {
		return plain.Line(name, plain.TitleLength)
	}
	words := plain.Line(separators.Replace(name), plain.TitleLength)
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}

var separators = strings.NewReplacer("-", " ", "_", " ")
