package site

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// spellings learns from a site's own links whether it says "a/" or "a/index.html", and "p" or "p.html".
type spellings struct {
	here place
	// uses count the links to each path below the folder.
	uses map[string]int
}

func (s spellings) count(page links.Document) {
	for _, link := range links.Find(page) {
		// A link to a place on the page itself says nothing.
		if link.Kind != links.Hyperlink || link.Ref == "" || link.Ref[0] == '#' || link.Ref[0] == '?' {
			continue
		}
		if name, ok := s.here.name(link.URL); ok {
			s.uses[name]++
		}
	}
}

// name is the path below the folder that a URL asks for. A folder without an address is taken for a whole site.
func (p place) name(target weburl.URL) (name string, inside bool) {
	name, inside = strings.CutPrefix(target.Path(), p.Path())
	if !inside && p.folder != "" {
		name, inside = strings.CutPrefix(target.Path(), "/")
	}
	name, err := url.PathUnescape(name)
	return name, inside && err == nil && target.Host() == p.Host()
}

// shortened is the other address that servers give a file, and which kind of shortening that is.
func shortened(name string) (short string, isIndex bool) {
	if folder, file := path.Split(name); fold.IsIndex(file) {
		return folder, true
	}
	return strings.TrimSuffix(name, path.Ext(name)), false
}

// choose gives each file the path that most links to it use or, if it has none, that most files of its kind get.
func (s spellings) choose(names map[*cdfcore.Node]string) map[*cdfcore.Node]string {
	leaning := func(name string) int {
		short, isIndex := shortened(name)
		uses := s.uses[short]
		if isIndex && short != "" {
			uses += s.uses[strings.TrimSuffix(short, "/")]
		}
		return cmp.Compare(uses, s.uses[name])
	}
	habits := map[bool]int{}
	for _, name := range names {
		_, isIndex := shortened(name)
		habits[isIndex] += leaning(name)
	}
	chosen := make(map[*cdfcore.Node]string, len(names))
	for node, name := range names {
		chosen[node] = name
		if short, isIndex := shortened(name); cmp.Or(leaning(name), habits[isIndex]) > 0 {
			chosen[node] = short
		}
	}
	return chosen
}
