package site

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/pace"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/discover"
	"github.com/channelbar/channelbar/internal/core/pagetext"
	"github.com/channelbar/channelbar/internal/core/summary"
)

// MaxPages is the most pages that a folder may have.
const MaxPages = 50_000

// maxPageSize is how much of a page is read.
const maxPageSize = 20 << 20

// Folder lists every HTML page in a folder, in subchannels that follow its subfolders, with
// titles and abstracts from the pages and dates from the files. Without an address, the URLs are
// relative to the folder. The notes name the pages that were left out.
func Folder(folder fs.FS, address weburl.URL) (channel *cdfcore.Channel, notes []string, err error) {
	listing, err := List(folder, address, nil)
	if err != nil {
		return nil, nil, err
	}
	return listing.Channel, listing.Notes, nil
}

// Listing is what Folder finds, and what is needed to tell at the next build which pages have changed.
type Listing struct {
	Channel *cdfcore.Channel
	Notes   []string
	// digests are those of the pages' texts, and names the files of the pages.
	digests map[*cdfcore.Node]digest
	names   map[*cdfcore.Node]string
	here    place
}

// List is Folder for a site that will be built again. It passes over the files and folders in skip.
func List(folder fs.FS, address weburl.URL, skip []string) (*Listing, error) {
	names, err := pageNames(folder, skip)
	if err != nil {
		return nil, err
	}
	if !address.IsZero() && !strings.HasSuffix(address.Path(), "/") {
		address, _ = weburl.Parse(address.Origin() + address.Path() + "/")
	}
	l := &Listing{here: placeOf(address), digests: map[*cdfcore.Node]digest{}, names: map[*cdfcore.Node]string{}}
	spelt := spellings{here: l.here, uses: map[string]int{}}
	var entries []entry
	var channelLogos []cdfcore.Logo
	for _, name := range names {
		target, _ := l.here.Resolve("./" + escapeName.Replace(name))
		body, modified, err := readFile(folder, name)
		var page *goquery.Document
		if err == nil {
			page, err = summary.Parse("", body[:min(len(body), summary.MaxRead)])
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", name, err)
		}
		doc := links.Document{URL: target, ContentType: "text/html", Body: body}
		text, title := pagetext.Read(doc), summary.Title(page)
		if reason := whyLeftOut(name, title, text, body); reason != "" {
			l.Notes = append(l.Notes, name+" was left out: "+reason+".")
			continue
		}
		if fold.IsIndex(name) {
			channelLogos = logos(page, discover.Base(page, target), l.here)
		}
		spelt.count(doc)
		node := &cdfcore.Node{Title: title, Abstract: summary.Summary(page), LastMod: modified}
		l.names[node], l.digests[node] = name, digestOf(name, text)
		entries = append(entries, entry{escapeName.Replace(name), node})
	}
	for node, used := range spelt.choose(l.names) {
		target, _ := l.here.Resolve("./" + escapeName.Replace(used))
		node.URL = l.here.href(target)
	}
	l.Channel = arrange(entries)
	l.Channel.Logos, l.Channel.Schedule = channelLogos, pace.Every(schedule.Day)
	// The channel is a copy of its cover's node.
	for _, entry := range entries {
		if entry.node.URL == l.Channel.URL {
			l.names[&l.Channel.Node], l.digests[&l.Channel.Node] = l.names[entry.node], l.digests[entry.node]
		}
	}
	return l, nil
}

// escapeName escapes what a URL would read as something other than a file's name.
var escapeName = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", `\`, "%5C", "\t", "%09", "\n", "%0A", "\r", "%0D")

var (
	errorName  = regexp.MustCompile(`(?i)(?:^|/)(40[0-9]|410|50[0-9x]|_?not[-_]?found)(?:/index)?\.\w+$`)
	saysError  = regexp.MustCompile(`(?i)not found|\berror\b|^404\b`)
	redirected = regexp.MustCompile(`(?i)<meta[^>]+http-equiv=["']?refresh[^>]+content=["']?\s*0\s*;`)
)

func whyLeftOut(name, title string, text pagetext.Page, body []byte) string {
	const stubSize = 2 << 10
	code := errorName.FindStringSubmatch(name)
	switch {
	// Further down, 404 may be a comic's number.
	case code != nil && (saysError.MatchString(title) || code[0] == name && code[1] == "404"):
		return "it is the site's error page"
	case text.NoIndex:
		return "its robots META tag says noindex"
	case len(body) < stubSize && !fold.IsIndex(name) && redirected.Match(body):
		return "it only leads to another page"
	}
	return ""
}

func pageNames(folder fs.FS, skip []string) (names []string, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || slices.Contains(skip, name))
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case slices.Contains([]string{".html", ".htm", ".xhtml", ".shtml"}, strings.ToLower(path.Ext(name))):
			if names = append(names, name); len(names) > MaxPages {
				return errors.New("the folder has more than 50,000 pages, which is the limit; import one subfolder at a time")
			}
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = errors.New("the folder has no .html or .htm files")
	}
	return names, err
}

func readFile(folder fs.FS, name string) (body []byte, modified time.Time, err error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, modified, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, modified, err
	}
	// Reproducible builds date every file at the start of 1970 or 1980.
	if info.ModTime().Year() > 1980 {
		modified = info.ModTime().UTC().Truncate(time.Minute)
	}
	body, err = io.ReadAll(io.LimitReader(file, maxPageSize))
	return body, modified, err
}
