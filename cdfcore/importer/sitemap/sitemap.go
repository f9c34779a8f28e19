// Package sitemap reads sitemaps and their indexes, and folds their URLs into a channel.
package sitemap

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/pace"
	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// MaxURLs is the most that the protocol allows in one sitemap, and the most that one channel is made of.
const MaxURLs = 50_000

// ErrTooMany is returned past MaxURLs.
var ErrTooMany = errors.New("the sitemap lists more than 50,000 URLs, which is the limit; import one part of it at a time")

// Entry is a page or, in an index, another sitemap.
type Entry struct {
	URL weburl.URL
	// Title is given only by news sitemaps.
	Title   string
	LastMod time.Time
	// Every is how often the page is said to change, or 0.
	Every time.Duration
}

// Sitemap is one file.
type Sitemap struct {
	Index   bool
	Entries []Entry
	// Unusable counts the entries that have no http or https URL.
	Unusable int
}

var frequencies = map[string]time.Duration{
	"always": time.Hour, "hourly": time.Hour, "daily": schedule.Day, "weekly": 7 * schedule.Day,
	"monthly": 30 * schedule.Day, "yearly": 365 * schedule.Day,
}

// fields are an entry's texts.
type fields struct{ location, lastMod, frequency, title string }

func (s *Sitemap) add(base weburl.URL, f fields) error {
	location := strings.TrimSpace(f.location)
	address, err := base.Resolve(location)
	if location == "" || err != nil || !address.IsWeb() {
		s.Unusable++
		return nil //nolint:nilerr // One bad URL must not stop the rest.
	}
	if len(s.Entries) == MaxURLs {
		return ErrTooMany
	}
	entry := Entry{URL: address.WithoutUserinfo(), Every: frequencies[strings.ToLower(strings.TrimSpace(f.frequency))]}
	if f.title != "" {
		entry.Title = plain.Line(f.title, plain.TitleLength)
	}
	if date, ok := schedule.ParseDate(f.lastMod); ok {
		entry.LastMod = date.UTC()
	}
	s.Entries = append(s.Entries, entry)
	return nil
}

// Read reads a urlset, a sitemapindex or a list of one URL a line, found at address.
func Read(text string, address weburl.URL) (*Sitemap, error) {
	if weburl.IsWeb(strings.TrimSpace(text)) {
		return readLines(text)
	}
	return readXML(text, address)
}

func readLines(text string) (*Sitemap, error) {
	sitemap := &Sitemap{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := sitemap.add(weburl.URL{}, fields{location: line}); err != nil {
			return nil, err
		}
	}
	return sitemap, nil
}

func readXML(text string, address weburl.URL) (*Sitemap, error) {
	sitemap := &Sitemap{Entries: make([]Entry, 0, min(strings.Count(text, "<loc>"), MaxURLs))}
	decoder := xmlread.NewDecoder(text)
	var entry fields
	var into *string
	var gathered []byte
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("the sitemap %w", xmlread.Explain(err))
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > xmlread.MaxDepth {
				return nil, fmt.Errorf("the sitemap %w", xmlread.ErrTooDeep)
			}
			if depth == 1 {
				sitemap.Index = strings.EqualFold(token.Name.Local, "sitemapindex")
			}
			into, gathered = entry.field(token.Name, depth), gathered[:0]
		case xml.CharData:
			if into != nil {
				gathered = append(gathered, token...)
			}
		case xml.EndElement:
			if into != nil && *into == "" {
				*into = string(gathered)
			}
			depth, into = depth-1, nil
			if depth == 1 {
				if err := sitemap.add(address, entry); err != nil {
					return nil, err
				}
				entry = fields{}
			}
			if depth == 0 {
				if err := xmlread.Finish(decoder); err != nil {
					return nil, fmt.Errorf("the sitemap %w", err)
				}
				return sitemap, nil
			}
		}
	}
}

// field is where the text of an element belongs. The depth tells a page's loc from that of its images.
func (f *fields) field(name xml.Name, depth int) *string {
	switch local := strings.ToLower(name.Local); {
	case depth == 3 && local == "loc":
		return &f.location
	case depth == 3 && local == "lastmod":
		return &f.lastMod
	case depth == 3 && local == "changefreq":
		return &f.frequency
	case depth == 4 && local == "title" && strings.Contains(name.Space, "news"):
		return &f.title
	}
	return nil
}

// Channel folds pages into subchannels by path, and by host if there are several. It is updated as
// often as its most changeable page.
func Channel(pages []Entry) (*cdfcore.Channel, error) {
	if len(pages) == 0 {
		return nil, errors.New("the sitemap lists no http or https URL")
	}
	if len(pages) > MaxURLs {
		return nil, ErrTooMany
	}
	home := pages[0].URL
	oneHost := true
	for _, page := range pages {
		oneHost = oneHost && page.URL.Host() == home.Host()
	}
	var tree fold.Tree
	var every time.Duration
	seen := make(map[string]bool, len(pages))
	nodes := make([]cdfcore.Node, len(pages))
	for i, page := range pages {
		if seen[page.URL.String()] {
			continue
		}
		seen[page.URL.String()] = true
		nodes[i] = cdfcore.Node{URL: page.URL.String(), Title: page.Title, LastMod: page.LastMod}
		if oneHost {
			tree.Add(page.URL.RequestURI(), &nodes[i])
		} else {
			tree.Add(page.URL.Host()+page.URL.RequestURI(), &nodes[i])
		}
		if page.Every > 0 && (every == 0 || page.Every < every) {
			every = page.Every
		}
	}
	channel := tree.Channel()
	channel.Title = home.Host()
	channel.Abstract = "The pages of " + home.Host() + ", from its sitemap."
	channel.Schedule = pace.Every(cmp.Or(every, schedule.Day))
	// With BASE, the file can give each URL by its path alone.
	base := home.Origin() + "/"
	for node := range channel.All {
		node.Base = base
	}
	return channel, nil
}
