package site

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/pace"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/discover"
	"github.com/channelbar/channelbar/internal/core/summary"
)

// MaxPages is the most pages that a folder may have.
const MaxPages = 50_000

// Folder lists every HTML page in a folder, in subchannels that follow its subfolders, with
// titles and abstracts from the pages and dates from the files. Without an address, the URLs are
// relative to the folder. The notes name the pages that were left out.
func Folder(folder fs.FS, address weburl.URL) (channel *cdfcore.Channel, notes []string, err error) {
	names, err := pageNames(folder)
	if err != nil {
		return nil, nil, err
	}
	if !address.IsZero() && !strings.HasSuffix(address.Path(), "/") {
		address, _ = weburl.Parse(address.Origin() + address.Path() + "/")
	}
	here := placeOf(address)
	var tree fold.Tree
	var channelLogos []cdfcore.Logo
	for _, name := range names {
		page, node, err := readPage(folder, name)
		if err != nil {
			return nil, nil, fmt.Errorf("%s cannot be read: %w", name, err)
		}
		if strings.Contains(strings.ToLower(summary.Meta(page, "robots")), "noindex") {
			notes = append(notes, name+" was left out: its robots META tag says noindex.")
			continue
		}
		location := escapeName.Replace(name)
		target, _ := here.Resolve("./" + location)
		if fold.IsIndex(name) {
			channelLogos = logos(page, discover.Base(page, target), here)
		}
		node.URL, node.Title, node.Abstract = here.href(target), summary.Title(page), summary.Summary(page)
		tree.Add(location, node)
	}
	channel = tree.Channel()
	channel.Logos, channel.Schedule = channelLogos, pace.Every(schedule.Day)
	return channel, notes, nil
}

// escapeName escapes what a URL would read as something other than a file's name.
var escapeName = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", `\`, "%5C", "\t", "%09", "\n", "%0A", "\r", "%0D")

func pageNames(folder fs.FS) (names []string, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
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

func readPage(folder fs.FS, name string) (*goquery.Document, *cdfcore.Node, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(file, summary.MaxRead))
	if err != nil {
		return nil, nil, err
	}
	page, err := summary.Parse("", body)
	node := &cdfcore.Node{}
	// Reproducible builds date every file at the start of 1970 or 1980.
	if info.ModTime().Year() > 1980 {
		node.LastMod = info.ModTime().UTC()
	}
	return page, node, err
}
