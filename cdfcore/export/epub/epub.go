// Package epub writes a snapshot as an EPUB 3 book: each page's article, with its pictures and the links between them.
//
// Open reads the pages once for their links, which give the contents and the anchors that each
// chapter needs. Write then streams a chapter at a time.
package epub

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/article"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/history"
	"github.com/channelbar/channelbar/internal/core/locate"
)

// MediaType is what a book is served as.
const MediaType = "application/epub+zip"

var (
	// ErrNoPages says that the book would be empty.
	ErrNoPages = errors.New("the copy has no pages for a book")
	// ErrNothingNew says that it would be so because nothing has changed.
	ErrNothingNew = errors.New("no page is new or changed since then")
	// ErrSince refuses what ParseSince cannot read.
	ErrSince = errors.New("since must be a date such as 2026-03-01, a time such as 2026-03-01T08:00:00Z, or a snapshot that is still kept")
)

// ParseSince reads a date, which starts in the zone, a time, or the ID of one of the copy's snapshots.
func ParseSince(text string, zone *time.Location, s *snapshot.Snapshot, store snapshot.Getter) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if date, isDate := history.ParseDate(text, zone); isDate {
		return date.Add(-time.Nanosecond), nil
	}
	kept, err := s.History(store)
	if err != nil {
		return time.Time{}, err
	}
	if earlier := kept.At(text); earlier != nil {
		return earlier.CrawledAt, nil
	}
	return time.Time{}, ErrSince
}

// Book is a snapshot that is ready to be written.
type Book struct {
	snapshot *snapshot.Snapshot
	store    snapshot.Getter
	channel  *cdfcore.Channel
	files    map[string]*snapshot.File
	// chapters are in the order of storage, and contents in that of reading.
	chapters []*chapter
	byURL    map[string]*chapter
	contents []*heading

	zip      *zip.Writer
	pictures pictures
}

// Open reads a snapshot's channel, and the links of its pages. Unless since is zero, the book has only
// the pages that the copy has gained or changed after it.
func Open(s *snapshot.Snapshot, store snapshot.Getter, since time.Time) (*Book, error) {
	channel, err := s.Channel(store)
	if err != nil {
		return nil, err
	}
	files, err := s.Files(store)
	if err != nil {
		return nil, err
	}
	b := &Book{snapshot: s, store: store, channel: channel, files: map[string]*snapshot.File{}, byURL: map[string]*chapter{}}
	b.choose(files, since)
	for _, c := range b.chapters {
		if err := b.readLinks(c); err != nil {
			return nil, err
		}
	}
	if b.arrange(); len(b.chapters) > 0 {
		return b, nil
	}
	if since.IsZero() {
		return nil, ErrNoPages
	}
	return nil, ErrNothingNew
}

// follow gives the key of the stored file that a URL leads to, and the fragment that it arrives with.
func (b *Book) follow(url weburl.URL) (key, fragment string, stored bool) {
	return locate.Follow(url, func(url string) (string, bool) {
		if file := b.files[url]; file != nil {
			return file.Redirect, true
		}
		return "", false
	})
}

func (b *Book) load(file *snapshot.File) (links.Document, error) {
	url, _ := weburl.Parse(file.URL)
	body, err := file.Body.Load(b.store)
	if err != nil {
		err = fmt.Errorf("reading %s: %w", file.URL, err)
	}
	return links.Document{URL: url, ContentType: file.ContentType, Body: body}, err
}

// Write gives the book. The same snapshot always gives the same bytes.
func (b *Book) Write(w io.Writer) error {
	b.zip, b.pictures = zip.NewWriter(w), pictures{names: map[string]string{}}
	// A reader knows a book by these bytes at a fixed place, so they have no compression and no extra field.
	first, err := b.zip.CreateRaw(&zip.FileHeader{
		Name: "mimetype", CRC32: crc32.ChecksumIEEE([]byte(MediaType)), CompressedSize64: uint64(len(MediaType)), UncompressedSize64: uint64(len(MediaType)),
		ReaderVersion: 20,
	})
	if err == nil {
		_, err = io.WriteString(first, MediaType)
	}
	for i := 0; err == nil && i < len(b.chapters); i++ {
		err = b.writeChapter(b.chapters[i])
	}
	if err != nil {
		return err
	}
	return errors.Join(
		b.add("META-INF/container.xml", zip.Deflate, []byte(container)), b.add("style.css", zip.Deflate, []byte(article.Style)),
		b.add("contents.xhtml", zip.Deflate, b.navigation()), b.add("contents.ncx", zip.Deflate, b.oldNavigation()),
		b.add("book.opf", zip.Deflate, b.packageFile()), b.zip.Close())
}

func (b *Book) add(name string, method uint16, data []byte) error {
	w, err := b.zip.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: b.snapshot.CrawledAt.UTC()})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (b *Book) writeChapter(c *chapter) error {
	doc, err := b.load(c.file)
	if err != nil {
		return err
	}
	text, err := article.Read(doc)
	if errors.Is(err, article.ErrNoText) {
		text, err = article.Read(links.Document{URL: doc.URL, ContentType: "text/html; charset=utf-8", Body: b.signpost(c)})
	}
	if err != nil {
		return err
	}
	c.title, c.language = text.Title, text.Language
	page := text.AppendMarkup(startPage(text.Title, text.Language, text.Direction), article.References{
		Link: b.href, Picture: b.picture, Anchors: c.sortedAnchors(), Book: true,
	})
	return cmp.Or(b.pictures.err, b.add(c.name, zip.Deflate, append(page, endPage...)))
}

// signpost stands in for a page with no text, such as a frameset, and leads to what it shows.
func (b *Book) signpost(c *chapter) []byte {
	page := fmt.Appendf(nil, "<h1>%s</h1><ul>", escape(cmp.Or(c.title, c.file.URL)))
	for _, target := range c.targets {
		page = fmt.Appendf(page, `<li><a href="%s">%s</a>`, escape(target.file.URL), escape(cmp.Or(target.title, target.file.URL)))
	}
	return page
}

// href leads to a chapter if the book has one for the address, and otherwise out to the web.
func (b *Book) href(url weburl.URL) string {
	c, anchor := b.chapterAt(url)
	switch {
	case c != nil && c.name != "" && c.anchors[anchor]:
		return c.name + "#" + strictURL(strings.ReplaceAll(anchor, "%", "%25"))
	case c != nil && c.name != "":
		return c.name
	case url.IsWeb() && strings.Trim(url.Hostname(), "abcdefghijklmnopqrstuvwxyz0123456789.-") != "", url.String() == "mailto:":
		return ""
	}
	address, fragment, _ := strings.Cut(url.WithoutUserinfo().String(), "#")
	return strings.TrimSuffix(strictURL(address)+"#"+strictURL(fragment), "#")
}

// strictURL escapes what browsers let stand in a URL, and EPUB's checker does not.
func strictURL(part string) string {
	var out strings.Builder
	for i, c := range []byte(part) {
		isEscape := c == '%' && i+2 < len(part) && strings.Trim(part[i+1:i+3], "0123456789abcdefABCDEF") == ""
		if isEscape || c > ' ' && c < 0x7F && strings.IndexByte("\"#%<>[\\]^`{|}", c) < 0 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String()
}
