// Package importer makes a channel of whatever it is given: a channel file, a feed, a sitemap or a
// web page. A program that needs only one of these can use the packages below this one.
package importer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/feed"
	"github.com/channelbar/channelbar/cdfcore/importer/sitemap"
	"github.com/channelbar/channelbar/cdfcore/internal/lean"
	"github.com/channelbar/channelbar/cdfcore/internal/weight"
	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// MaxSize is the largest feed or sitemap that is read, after decompression.
const MaxSize = 20 << 20

// ErrTooLarge is returned past MaxSize.
var ErrTooLarge = fmt.Errorf("%w: a feed or sitemap may have at most 20 MiB, after decompression", cdfcore.ErrTooLarge)

var errBlankFeed = errors.New("the feed has neither a title nor any posts")

// File is the bytes to import. Its URL and ContentType may be empty.
type File = source.File

// Format is what a channel was made from.
type Format string

// The values of Format.
const (
	CDF      Format = "cdf"
	RSS      Format = "rss"
	Atom     Format = "atom"
	JSONFeed Format = "json"
	Sitemap  Format = "sitemap"
	Page     Format = "page"
	Folder   Format = "folder"
)

// Options say how far an import may go. The zero value reads the one file.
type Options struct {
	// Fetch gets the channel or feed that a page announces, and the parts of a sitemap index.
	Fetch func(url string) (*File, error)
	// PageItself makes a channel of a page's links even if the page announces a channel or feed.
	PageItself bool
	// Encoding overrides the one that a feed, sitemap or channel file declares.
	Encoding string
	// LargeFeeds lets a feed have up to MaxSize bytes. Otherwise its limit is a CDF's, which fits a worker's memory.
	LargeFeeds bool
	// NoPages refuses a page. A crafted one can take far more memory to parse than its size suggests.
	NoPages bool
	// Shared keeps to a worker's bounds on any platform.
	Shared bool

	// postsOnly leaves a feed's Channel to be made later.
	postsOnly bool
}

// Result is an imported channel.
type Result struct {
	Channel *cdfcore.Channel
	Format  Format
	// URL is the file that the channel was made from: for a page, it may be the page's feed.
	URL string
	// Notes are sentences about what was followed or left out.
	Notes []string
	// As is what Preview took a page's address for, and Feeds are those that the page announces.
	As    source.Meaning
	Feeds []source.Feed

	document *cdfcore.Document
	// unended marks a channel file that lacks its last end tag.
	unended bool
	feed    *feed.Feed
	// entries are a sitemap's, and digests those of a folder's pages.
	entries []sitemap.Entry
	digests string
	// announcedAs is the address by which a page named the channel or feed.
	announcedAs string
}

// Text is the channel as a CDF in UTF-8. A channel file is returned as its author wrote it, unless
// it declares another encoding or has control characters, which XML forbids and a terminal would obey.
func (r *Result) Text() ([]byte, error) {
	if doc := r.document; doc != nil && cmp.Or(doc.Encoding.DeclaredAs, "utf-8") == "utf-8" && !strings.ContainsFunc(doc.Text, isControl) {
		return []byte(doc.Text), nil
	}
	text := &lean.Buffer{Limit: cdfcore.MaxSize}
	_ = cdfcore.WriteOptions{}.Stream(text, r.Channel) // It takes everything.
	if _, _ = text.Write([]byte(r.digests)); text.Size > cdfcore.MaxSize {
		return nil, fmt.Errorf("%w: as a CDF it would have %.1f MiB, and the limit is %d MiB; import one part of it at a time",
			cdfcore.ErrTooLarge, float64(text.Size)/(1<<20), cdfcore.MaxSize>>20)
	}
	whole := text.Bytes()
	if bytes.ContainsFunc(whole, isControl) {
		whole = bytes.Map(func(r rune) rune {
			if isControl(r) {
				return -1
			}
			return r
		}, whole)
	}
	return whole, nil
}

func isControl(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7F && r <= 0x9F
}

// Import makes a channel of a file, going by its content. Its errors name the cause.
func Import(file *File, options Options) (*Result, error) {
	result, err := options.readFile(file)
	if page, ok := errors.AsType[*pageError](err); ok && !options.NoPages {
		return options.readPage(page)
	}
	return result, err
}

func parseAddress(raw string) (weburl.URL, error) {
	address, err := weburl.Parse(raw)
	if raw != "" && (err != nil || !address.IsWeb()) {
		return address, errors.New("the file's address must be a whole http or https URL, such as https://example.com/feed.xml")
	}
	return address.WithoutUserinfo(), nil
}

// input is a file that has been unpacked and told apart.
type input struct {
	address      weburl.URL
	contentType  string
	body         []byte
	namesChannel bool
	// format is empty for a channel file, a page and anything unknown.
	format Format
	// text takes the place of body when there is a format.
	text string
	// notes say where bytes did not fit the encoding.
	notes []string
}

func (o Options) open(file *File) (*input, error) {
	address, err := parseAddress(file.URL)
	if err != nil {
		return nil, err
	}
	body, err := unpack(file.Body, MaxSize)
	if err != nil {
		return nil, err
	}
	in := &input{address: address, contentType: file.ContentType, body: body, namesChannel: namesChannel(cmp.Or(file.Requested, file.URL))}
	head, declared, err := cdfcore.Decode(body[:min(len(body), 16<<10)], o.decoding(in))
	if err != nil {
		return nil, err
	}
	if in.format = recognize(head); in.format == "" {
		return in, nil
	}
	if in.format != Sitemap && len(body) > cdfcore.MaxSize && !o.LargeFeeds {
		return nil, fmt.Errorf("%w: a feed may have at most %d MiB here", cdfcore.ErrTooLarge, cdfcore.MaxSize>>20)
	}
	if rest := body[len(declared.BOM):]; declared.Name == "utf-8" && utf8.Valid(rest) {
		// A copy would be a tenth of a worker's memory. A File's body does not change, and no text of a Result lies in it.
		in.text, in.body = unsafe.String(unsafe.SliceData(rest), len(rest)), nil
		return in, nil
	}
	text, encoding, err := cdfcore.Decode(body, o.decoding(in))
	if err != nil {
		return nil, err
	}
	if len(encoding.Undecodable) > 0 {
		in.notes = []string{undecodableNote(text, encoding)}
	}
	in.text, in.body = text, nil
	return in, nil
}

func undecodableNote(text string, encoding cdfcore.Encoding) string {
	places := encoding.Undecodable
	note := fmt.Sprintf("On line %d, bytes that are not %s were read as U+FFFD.", xmlread.Line(text[:places[0]]), encoding.Name)
	if len(places) > 1 {
		note += " There are more such bytes: the file may not be in the encoding that it declares."
	}
	return note
}

func (o Options) decoding(in *input) cdfcore.Options {
	return cdfcore.Options{URL: in.address.String(), Charset: links.Charset(in.contentType), Encoding: o.Encoding, Shared: o.Shared}
}

// IsGzip reports whether Import would decompress the bytes.
func IsGzip(body []byte) bool { return bytes.HasPrefix(body, []byte("\x1f\x8b")) }

func unpack(body []byte, limit int) ([]byte, error) {
	if IsGzip(body) {
		packed, err := gzip.NewReader(bytes.NewReader(body))
		if err == nil {
			// The last four bytes state the size, which saves growing the buffer.
			size := min(int64(binary.LittleEndian.Uint32(body[len(body)-4:])), int64(limit))
			unpacked := bytes.NewBuffer(make([]byte, 0, size+2*bytes.MinRead))
			_, err = unpacked.ReadFrom(io.LimitReader(packed, int64(limit)+1))
			body = unpacked.Bytes()
		}
		if err != nil {
			return nil, errors.New("the gzip file is damaged or cut short")
		}
	}
	if len(body) > limit {
		return nil, ErrTooLarge
	}
	return body, nil
}

var startsFile = regexp.MustCompile(`(?i)<(?:html|body|title|channel)\b`)

var roots = map[string]Format{"rss": RSS, "rdf": RSS, "feed": Atom, "urlset": Sitemap, "sitemapindex": Sitemap}

// recognize tells a feed or sitemap by its first bytes.
func recognize(head string) Format {
	trimmed := strings.TrimSpace(head)
	firstLine, _, _ := strings.Cut(strings.ReplaceAll(trimmed, "\r", "\n"), "\n")
	switch {
	case strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, `{\rtf`):
		return JSONFeed
	case weburl.IsWeb(firstLine) && !strings.Contains(firstLine, "<"):
		return Sitemap
	}
	if format := roots[xmlread.Root(head)]; format != "" {
		return format
	}
	// A server's warnings often come out ahead of a feed that is otherwise whole.
	for _, start := range []string{"<?xml ", "<rss version=", "<feed xmlns="} {
		if skip := strings.Index(head, start); skip > 0 && !startsFile.MatchString(head[:skip]) {
			return roots[xmlread.Root(head[skip:])]
		}
	}
	return ""
}

// pageStart is how much of a file tells what kind it is.
const pageStart = 64 << 10

// IsChannelFile reports whether a file starts as a CDF does, however faulty.
func IsChannelFile(body []byte, options cdfcore.Options) bool {
	start, err := cdfcore.Read(body[:min(len(body), pageStart)], options)
	return err == nil && start.Channel != nil
}

// readFile imports anything but a page, for which its error is a *pageError.
func (o Options) readFile(file *File) (*Result, error) {
	in, err := o.open(file)
	if err != nil {
		return nil, err
	}
	switch in.format {
	case RSS:
		return o.readFeed(in, feed.ReadRSS)
	case Atom:
		return o.readFeed(in, feed.ReadAtom)
	case JSONFeed:
		return o.readFeed(in, feed.ReadJSON)
	case Sitemap:
		return o.readSitemap(in)
	}
	// A page is told by its start, and may be too much for the CDF parser.
	if len(in.body) > pageStart {
		if start, err := cdfcore.Read(in.body[:pageStart], o.decoding(in)); err == nil && start.Channel == nil && strings.Contains(start.WhatItIs(), "HTML page") {
			return nil, &pageError{start.Usable(), in}
		}
	}
	doc, err := cdfcore.Read(in.body, o.decoding(in))
	if err != nil {
		return nil, err
	}
	err = doc.Usable()
	switch {
	case err == nil:
		unended := doc.Tree.Root.Closing == syntax.Implied
		doc.DropTree()
		return &Result{Channel: doc.Channel, Format: CDF, URL: in.address.String(), document: doc, unended: unended}, nil
	case doc.Channel == nil && isPage(in, doc):
		return nil, &pageError{err, in}
	}
	return nil, err
}

func (o Options) readFeed(in *input, read func(string, weburl.URL) (*feed.Feed, error)) (*Result, error) {
	source, err := read(in.text, in.address)
	if err != nil {
		return nil, err
	}
	if source.Title == "" && len(source.Posts) == 0 {
		return nil, errBlankFeed
	}
	stored := 0
	for _, post := range source.Posts {
		stored += weight.Of(post.Title) + weight.Of(post.Abstract)
	}
	if stored > cdfcore.MaxSize && !o.LargeFeeds {
		return nil, fmt.Errorf("%w: a feed's titles and abstracts may take at most %d MiB to store here", cdfcore.ErrTooLarge, cdfcore.MaxSize>>20)
	}
	source.Notes = append(in.notes, source.Notes...)
	source.Title = cmp.Or(source.Title, in.address.Host(), source.Site, "Untitled feed")
	result := &Result{Format: in.format, URL: in.address.String(), Notes: source.Notes, feed: source}
	if !o.postsOnly {
		result.Channel = source.Channel()
	}
	return result, nil
}
