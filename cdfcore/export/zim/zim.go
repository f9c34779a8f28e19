// Package zim writes a snapshot as a ZIM file, the archive that Kiwix opens.
//
// Its pages are those of a crawled folder, so they run nothing. A ZIM starts with its own length and
// the places of its tables, so Open makes every cluster once to measure it, and Write makes again
// those that there was no room to keep.
package zim

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/language"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/inorder"
	"github.com/channelbar/channelbar/internal/core/pagetext"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// MediaType is what an archive is served as.
const MediaType = "application/x-zim"

// Options fit the work to its host. The zero value starts no goroutine, and needs little memory.
type Options struct {
	// Workers is how many goroutines make clusters. With any, the store must be safe for them, and
	// a slower, closer compression is used.
	Workers int
	// Keep is how many bytes of clusters may stay in memory between Open and Write.
	Keep int
}

// Archive is a snapshot that is ready to be written.
type Archive struct {
	Options
	store   snapshot.Getter
	layout  *replay.Layout
	encoder *zstd.Encoder
	id      [16]byte
	// entries are in the order of their paths, once Open is done.
	entries  []*entry
	clusters []*cluster
	main     *entry
}

// The namespaces of a ZIM's entries.
const (
	content   = 'C'
	metadata  = 'M'
	wellKnown = 'W'
	indexes   = 'X'
)

// entry is a stored file, bytes of our own, or a redirect to another entry.
type entry struct {
	namespace              byte
	path, title, mediaType string
	language               string
	file                   *snapshot.File
	data                   []byte
	target                 *entry
	cluster, blob, number  int
}

//go:embed icon.png
var icon []byte

// Open lays the archive out. The same snapshot and options always give the same bytes.
func Open(s *snapshot.Snapshot, store snapshot.Getter, options Options) (*Archive, error) {
	channel, err := s.Channel(store)
	if err != nil {
		return nil, err
	}
	files, err := s.Files(store)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(s.URL + "\n" + s.Tag()))
	a := &Archive{Options: options, store: store, layout: replay.NewLayout(files), id: [16]byte(sum[:])}
	if a.encoder, err = newEncoder(options.Workers); err != nil {
		return nil, err
	}
	a.layout.LinkOut = true
	a.layout.Load = func(file *snapshot.File) ([]byte, error) { return file.Body.Load(store) }
	front := a.own(content, replay.FrontPageName, "text/html", a.layout.FrontPage(channel, s))
	front.title = cmp.Or(channel.Title, "Contents")
	a.own(content, replay.NotStoredName, "text/html", replay.NotStoredPage(nil))
	stored := a.addFiles(files)
	if err := a.measure(a.entries); err != nil {
		return nil, err
	}
	// A site opens at its own first page, and a feed or a channel file at its contents.
	home := front
	if page := a.entryOf(s, stored, s.URL); page != nil && pagetext.IsHTML(page.mediaType) {
		home = page
	}
	return a, a.describe(s, channel, home)
}

func (a *Archive) own(namespace byte, path, mediaType string, data []byte) *entry {
	a.entries = append(a.entries, &entry{namespace: namespace, path: path, mediaType: mediaType, data: data})
	return a.entries[len(a.entries)-1]
}

// addFiles leaves out redirects, since links already lead to where those end. A file that repeats another redirects to it.
func (a *Archive) addFiles(files []*snapshot.File) map[string]*entry {
	type sameness struct {
		sum               [sha256.Size]byte
		mediaType, folder string
	}
	byURL, first := map[string]*entry{}, map[sameness]*entry{}
	for _, file := range files {
		if file.Redirect != "" {
			continue
		}
		e := &entry{namespace: content, path: a.layout.Name(file), file: file, mediaType: cmp.Or(replay.ContentType(file), "text/html")}
		// Rewritten files declare their own encoding, and Kiwix knows types only without one.
		if replay.Rewritten(file) || links.MediaType(e.mediaType) != "text/plain" {
			e.mediaType = links.MediaType(e.mediaType)
		}
		// What is rewritten has relative links, and so is the same only within one folder.
		key := sameness{file.SHA256, e.mediaType, ""}
		if replay.Rewritten(file) {
			key.folder = path.Dir(e.path) + " " + path.Dir(file.URL+"x")
		}
		if a.entries = append(a.entries, e); first[key] == nil {
			first[key] = e
		} else {
			e.target, e.mediaType = first[key], ""
		}
		byURL[file.URL] = first[key]
	}
	return byURL
}

func (a *Archive) entryOf(s *snapshot.Snapshot, stored map[string]*entry, address string) *entry {
	url, err := weburl.Parse(address)
	if err != nil {
		return nil
	}
	if file, err := replay.Follow(s, a.store, url); err == nil && file != nil {
		return stored[file.URL]
	}
	return nil
}

// measure puts entries into clusters, and makes each of those once.
func (a *Archive) measure(entries []*entry) error {
	first := len(a.clusters)
	a.gather(entries)
	for made := range inorder.Map(a.clusters[first:], a.Workers, 2, a.make) {
		if made.err != nil {
			return made.err
		}
		if made.size = len(made.bytes); made.size <= a.Keep {
			made.kept, a.Keep = made.bytes, a.Keep-made.size
		}
	}
	return nil
}

// describe adds the metadata, the main page and the list of titles, and numbers the entries.
func (a *Archive) describe(s *snapshot.Snapshot, channel *cdfcore.Channel, home *entry) error {
	first := len(a.entries)
	site, _ := weburl.Parse(s.URL)
	tag, _ := language.Parse(cmp.Or(home.language, a.commonLanguage()))
	base, _, _ := tag.Raw()
	for _, field := range [][2]string{
		{"Name", fmt.Sprintf("%s_%08x", site.Hostname(), crc32.ChecksumIEEE([]byte(s.URL)))},
		{"Title", plain.Line(cmp.Or(channel.Title, site.Hostname()), 30)},
		{"Description", plain.Line(cmp.Or(channel.Abstract, "A copy of "+digest.PublicURL(s.URL)), 80)},
		{"Creator", site.Hostname()}, {"Publisher", "Channelbar"}, {"Source", digest.PublicURL(s.URL)},
		{"Date", s.CrawledAt.UTC().Format(time.DateOnly)}, {"Language", base.ISO3()}, {"Tags", "_ftindex:no"},
		{"Counter", a.counts()},
	} {
		a.own(metadata, field[0], "text/plain;charset=utf-8", []byte(field[1]))
	}
	a.own(metadata, "Illustration_48x48@1", "image/png", icon)
	listing := a.own(indexes, "listing/titleOrdered/v1", "application/octet-stream+zimlisting", nil)
	added := slices.Clone(a.entries[first:])
	a.main = a.own(wellKnown, "mainPage", "", nil)
	a.main.target = home
	slices.SortFunc(a.entries, func(x, y *entry) int {
		return cmp.Or(cmp.Compare(x.namespace, y.namespace), cmp.Compare(x.path, y.path))
	})
	for number, e := range a.entries {
		e.number = number
	}
	listing.data = a.titleOrder(func(e *entry) bool {
		return e.namespace == content && pagetext.IsHTML(e.mediaType) && e.path != replay.NotStoredName
	})
	return a.measure(added)
}

func (a *Archive) commonLanguage() string {
	counts, common := map[string]int{}, ""
	for _, e := range a.entries {
		if counts[e.language]++; e.language != "" && (common == "" || counts[e.language] > counts[common]) {
			common = e.language
		}
	}
	return common
}
