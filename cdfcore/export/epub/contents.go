package epub

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/article"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// chapter is a page of the copy.
type chapter struct {
	file *snapshot.File
	// name is its file in the book. It is empty until the page has a place in the contents.
	name            string
	title, language string
	// unlisted is set for a page that asks not to be listed, as one that has a whole book for printing does.
	unlisted bool
	// anchors are the ids that other pages link to, and targets the pages that this one links to, in order.
	anchors map[string]bool
	targets []*chapter
	heading *heading
}

// heading is a line of the contents. One with no chapter only groups others.
type heading struct {
	title    string
	chapter  *chapter
	children []*heading
	// parent and depth are set for a page that was placed by a link to it.
	parent *heading
	depth  int
}

// maxLinkedDepth keeps pages that each link only to the next from nesting without end.
const maxLinkedDepth = 3

func (h *heading) adopt(child *heading) {
	if h.depth == maxLinkedDepth {
		h = h.parent
	}
	child.parent, child.depth, h.children = h, h.depth+1, append(h.children, child)
}

// choose makes a chapter of each page that is wanted.
func (b *Book) choose(files []*snapshot.File, since time.Time) {
	type text struct {
		sum    [32]byte
		folder string
	}
	same := map[text]*chapter{}
	for _, file := range files {
		b.files[file.URL] = file
		if file.Redirect != "" || !pagetext.IsHTML(cmp.Or(file.ContentType, "text/html")) || !since.IsZero() && !file.ChangedAt.After(since) {
			continue
		}
		key := text{file.SHA256, folderOf(file.URL)}
		if same[key] == nil {
			same[key] = &chapter{file: file, anchors: map[string]bool{}}
			b.chapters = append(b.chapters, same[key])
		}
		b.byURL[file.URL] = same[key]
	}
}

func folderOf(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address[:strings.LastIndexByte(address, '/')+1]
}

func (b *Book) chapterAt(address weburl.URL) (c *chapter, anchor string) {
	if !address.IsWeb() {
		return nil, ""
	}
	key, fragment, _ := b.follow(address)
	anchor, _ = url.PathUnescape(fragment)
	return b.byURL[key], anchor
}

func (b *Book) readLinks(c *chapter) error {
	doc, err := b.load(c.file)
	if err != nil {
		return err
	}
	text := pagetext.Read(doc)
	c.title, c.unlisted = text.Title, text.NoIndex
	seen := map[*chapter]bool{c: true}
	for _, link := range links.Find(doc) {
		target, anchor := b.chapterAt(link.URL)
		if target == nil {
			continue
		}
		if article.IsAnchor(anchor) && !target.anchors[anchor] {
			target.anchors[strings.Clone(anchor)] = true
		}
		if !seen[target] {
			seen[target], c.targets = true, append(c.targets, target)
		}
	}
	c.putContentsFirst(b, doc.URL, text.Links)
	return nil
}

// putContentsFirst orders the targets by the main text if most are there, and so not by the menu above it.
func (c *chapter) putContentsFirst(b *Book, base weburl.URL, refs []string) {
	if len(refs) > 20*len(c.targets) || 2*len(refs) < len(c.targets) {
		return
	}
	places := map[*chapter]int{}
	for i, ref := range refs {
		address, _ := base.Resolve(ref)
		if target, _ := b.chapterAt(address); target != nil && places[target] == 0 {
			places[target] = i - len(refs)
		}
	}
	if 2*len(places) >= len(c.targets) {
		slices.SortStableFunc(c.targets, func(x, y *chapter) int { return places[x] - places[y] })
	}
}

func (c *chapter) sortedAnchors() []string { return slices.Sorted(maps.Keys(c.anchors)) }

// arrange follows the channel's tree. A page that is not in it goes under a page that links to it.
func (b *Book) arrange() {
	var placed []*chapter
	place := func(c *chapter, title string) *heading {
		c.heading, placed = &heading{title: title, chapter: c}, append(placed, c)
		c.name = fmt.Sprintf("page-%d.xhtml", len(placed))
		return c.heading
	}
	byLinks := b.isAlphabetical()
	var listed func(node *cdfcore.Node) *heading
	listed = func(node *cdfcore.Node) *heading {
		h := &heading{title: node.Title}
		if address, err := weburl.Parse(node.URL); err == nil {
			if c, _ := b.chapterAt(address); c != nil && c.heading == nil {
				h = place(c, node.Title)
			}
		}
		for _, child := range node.Children {
			if child.Listed() && !byLinks {
				if own := listed(child); own.chapter != nil || len(own.children) > 0 {
					h.children = append(h.children, own)
				}
			}
		}
		return h
	}
	// The home page comes first, and not above all the rest.
	home := listed(&b.channel.Node)
	top, front := home.children, home.chapter
	home.children = nil
	left := slices.SortedFunc(slices.Values(b.chapters), func(x, y *chapter) int {
		return cmp.Or(len(folderOf(x.file.URL))-len(folderOf(y.file.URL)), cmp.Compare(x.file.URL, y.file.URL))
	})
	// A folder's own pages are asked first, since its table of contents has the best order.
	for _, may := range []func(parent, child *chapter) bool{b.keepsToFolder, func(_, _ *chapter) bool { return true }} {
		for i := 0; i < len(placed); i++ {
			for _, child := range placed[i].targets {
				if child.heading == nil && !child.unlisted && may(placed[i], child) {
					placed[i].heading.adopt(place(child, ""))
				}
			}
		}
	}
	if front != nil {
		top, home.children = slices.Concat([]*heading{home}, top, home.children), nil
	}
	for _, c := range left {
		if c.heading == nil && !c.repeatsOthers() {
			top = append(top, place(c, ""))
		}
	}
	b.contents, b.chapters = top, slices.DeleteFunc(b.chapters, func(c *chapter) bool { return c.heading == nil })
}

// isAlphabetical reports whether the tree is one that was made for a site, by sorting its titles.
// That suits looking a page up. A book is read in the order of the site's own links.
func (b *Book) isAlphabetical() bool {
	source, _ := weburl.Parse(b.snapshot.URL)
	if page, _ := b.chapterAt(source); page == nil {
		return false
	}
	pairs, ascending := 0, 0
	for node := range b.channel.All {
		for i := 1; i < len(node.Children); i++ {
			if pairs++; strings.ToLower(node.Children[i-1].Title) <= strings.ToLower(node.Children[i].Title) {
				ascending++
			}
		}
	}
	return 10*ascending >= 9*pairs
}

// repeatsOthers reports whether a page looks like the whole of a book on one page.
func (c *chapter) repeatsOthers() bool { return c.unlisted && c.file.Body.Length > 256<<10 }

// keepsToFolder reports whether a page is in the same folder as another, or is the way into a folder below it.
func (b *Book) keepsToFolder(parent, child *chapter) bool {
	from, to := folderOf(parent.file.URL), folderOf(child.file.URL)
	if from == to || !strings.HasPrefix(to, from) {
		return from == to
	}
	folder, _ := weburl.Parse(to)
	index, _ := b.chapterAt(folder)
	return index == nil || index == child
}

// walk yields the headings in the order of reading.
func walk(headings []*heading, yield func(*heading)) {
	for _, h := range headings {
		yield(h)
		walk(h.children, yield)
	}
}

func (h *heading) label() string {
	if h.chapter == nil {
		return cmp.Or(strings.TrimSpace(h.title), "…")
	}
	return cmp.Or(strings.TrimSpace(h.title), h.chapter.title)
}

// first is the chapter at which a heading opens.
func (h *heading) first() *chapter {
	if h.chapter != nil {
		return h.chapter
	}
	return h.children[0].first()
}
