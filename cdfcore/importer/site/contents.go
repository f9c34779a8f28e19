package site

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// maxContentsBytes bounds the URLs and titles of a site's table of contents.
const maxContentsBytes = 6 << 20

// entry is a page, and its path below the site's folder.
type entry struct {
	place string
	node  *cdfcore.Node
}

// Contents is the cover with a site's pages below it, in subchannels that follow their paths under the
// folder. Of a site with more than MaxPages it lists those nearest the top.
func Contents(cover cdfcore.Channel, folder weburl.URL, pages iter.Seq[source.Page]) *cdfcore.Channel {
	type found struct {
		source.Page
		place string
		depth int
	}
	var all []found
	// A million pages are thinned out as they come.
	thin := func() {
		slices.SortFunc(all, func(a, b found) int {
			return cmp.Or(a.depth-b.depth, strings.Compare(a.place, b.place), len(a.URL)-len(b.URL), strings.Compare(a.URL, b.URL))
		})
		all = slices.CompactFunc(all, func(a, b found) bool { return a.place == b.place })
		all = all[:min(len(all), MaxPages)]
	}
	coverPlace := placeUnder(folder, cover.URL)
	for page := range pages {
		if place := placeUnder(folder, page.URL); place != coverPlace {
			if all = append(all, found{page, place, strings.Count(place, "/")}); len(all) == 2*MaxPages {
				thin()
			}
		}
	}
	thin()
	entries, size := make([]entry, 0, len(all)), 0
	for _, page := range all {
		if size += len(page.URL) + len(page.Title); size > maxContentsBytes {
			break
		}
		// The folder's own page is an item when another was asked for.
		entries = append(entries, entry{cmp.Or(page.place, "index"), &cdfcore.Node{URL: page.URL, Title: plain.Line(page.Title, plain.TitleLength)}})
	}
	cover.Children = arrange(entries).Children
	return &cover
}

func placeUnder(folder weburl.URL, url string) string {
	address, _ := weburl.Parse(url)
	if address.Host() != folder.Host() {
		return fold.Place(address.Host() + address.RequestURI())
	}
	if rest, under := strings.CutPrefix(address.RequestURI(), folder.Path()); under || address.Path()+"/" == folder.Path() {
		return fold.Place(strings.TrimPrefix(rest, address.Path()))
	}
	return fold.Place(address.Host() + address.RequestURI())
}

// arrange makes a table of contents of pages. The page at the top, if there is one, is its cover.
func arrange(entries []entry) *cdfcore.Channel {
	dropSiteName(entries)
	tree := fold.Tree{FlatDates: true}
	places := make(map[*cdfcore.Node]string, len(entries))
	for _, entry := range entries {
		tree.Add(entry.place, entry.node)
		places[entry.node] = fold.Place(entry.place)
	}
	channel := tree.Channel()
	for node := range channel.All {
		order(node.Children, places)
	}
	return channel
}

var separator = regexp.MustCompile(` (?:[-–—|·•»«/]|::) `)

// dropSiteName takes off the ending, or the beginning, that most titles share.
func dropSiteName(entries []entry) {
	type affix struct {
		text     string
		isEnding bool
	}
	counts, titled := map[affix]int{}, 0
	for _, entry := range entries {
		title := entry.node.Title
		if title != "" {
			titled++
		}
		for _, at := range separator.FindAllStringIndex(title, 4) {
			counts[affix{title[at[0]:], true}]++
			counts[affix{title[:at[1]], false}]++
		}
	}
	var name affix
	for shared, count := range counts {
		longer := cmp.Or(len(shared.text)-len(name.text), strings.Compare(shared.text, name.text)) > 0
		if count > 1 && 2*count > titled && (shared.isEnding && !name.isEnding || shared.isEnding == name.isEnding && longer) {
			name = shared
		}
	}
	for _, entry := range entries {
		if node := entry.node; fold.Place(entry.place) != "" && name.isEnding {
			node.Title = strings.TrimSuffix(node.Title, name.text)
		} else if fold.Place(entry.place) != "" {
			node.Title = strings.TrimPrefix(node.Title, name.text)
		}
	}
}

var digits = regexp.MustCompile(`\d+`)

// sortable is a text in which numbers compare by their value, so that chapter 2 comes before chapter 10.
func sortable(text string) string {
	return digits.ReplaceAllStringFunc(strings.ToLower(text), func(number string) string {
		return "00000000"[min(len(number), 8):] + number
	})
}

// order puts posts first, from the newest, and then the rest by title. Pages with one title are told apart by their paths.
func order(nodes []*cdfcore.Node, places map[*cdfcore.Node]string) {
	if len(nodes) < 2 {
		return
	}
	type key struct{ date, title string }
	uses, keys := map[string]int{}, make(map[*cdfcore.Node]key, len(nodes))
	for _, node := range nodes {
		uses[node.Title]++
	}
	for _, node := range nodes {
		place := places[node]
		if name := fold.Title(fold.DateIn(place) + path.Base(place)); uses[node.Title] > 1 && place != "" && name != node.Title {
			node.Title += " (" + name + ")"
		}
		keys[node] = key{sortable(fold.DateIn(place + "/")), sortable(node.Title)}
	}
	slices.SortStableFunc(nodes, func(a, b *cdfcore.Node) int {
		return cmp.Or(strings.Compare(keys[b].date, keys[a].date), strings.Compare(keys[a].title, keys[b].title))
	})
}
