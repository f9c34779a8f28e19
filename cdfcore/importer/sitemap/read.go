package sitemap

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/importer/internal/dates"
	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

const (
	// maxURL is past any that a crawl would take.
	maxURL = 16 << 10
	// maxGrowth bounds what the sitemap's own address adds to its relative URLs.
	maxGrowth = 4 << 20
)

var errLongURLs = errors.New("the sitemap's relative URLs grow by more than 4 MiB once they are made whole, which is the limit")

var frequencies = map[string]time.Duration{
	"always": time.Hour, "hourly": time.Hour, "daily": schedule.Day, "weekly": 7 * schedule.Day,
	"monthly": 30 * schedule.Day, "yearly": 365 * schedule.Day,
}

// fields are an entry's texts.
type fields struct{ location, lastMod, frequency, title string }

type reader struct {
	Sitemap
	base   weburl.URL
	growth int
}

// Read reads a urlset, a sitemapindex or a list of one URL a line, found at address.
func Read(text string, address weburl.URL) (*Sitemap, error) {
	r := &reader{base: address}
	read := r.readXML
	if weburl.IsWeb(strings.TrimSpace(text)) {
		r.base, read = weburl.URL{}, r.readLines
	}
	if err := read(text); err != nil {
		return nil, err
	}
	return &r.Sitemap, nil
}

func (r *reader) add(f fields) error {
	location := strings.TrimSpace(f.location)
	if len(r.Entries)+r.Unusable == MaxURLs {
		return ErrTooMany
	}
	var address weburl.URL
	if location != "" && len(location) <= maxURL {
		// The copy lets go of the sitemap's text.
		address, _ = r.base.Resolve(strings.Clone(location))
	}
	if r.growth += max(0, len(address.String())-len(location)); r.growth > maxGrowth {
		return errLongURLs
	}
	if !address.IsWeb() {
		r.Unusable++
		return nil
	}
	date, doubt := dates.Parse(f.lastMod)
	if doubt != "" {
		if r.Undated++; r.Undated == 1 {
			r.FirstUndated = address.WithoutUserinfo().String()
		}
		date = dates.Date{}
	}
	entry := Entry{
		URL: address.WithoutUserinfo(), LastMod: date.Time, Settled: date.Settled,
		Every: frequencies[strings.ToLower(strings.TrimSpace(f.frequency))],
	}
	if f.title != "" {
		entry.Title = plain.Line(f.title, plain.TitleLength)
	}
	r.Entries = append(r.Entries, entry)
	return nil
}

func (r *reader) readLines(text string) error {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := r.add(fields{location: line}); err != nil {
			return err
		}
	}
	return nil
}

// readXML goes by the tags that it knows, so that no other, and no missing end tag, costs a page.
func (r *reader) readXML(text string) error {
	r.Entries = make([]Entry, 0, min(strings.Count(text, "<loc>"), MaxURLs))
	var entry fields
	var into *string
	// prefix is the root's, which tells a page's loc from that of its images. from is where into's text starts.
	prefix, from, open, closed := "", 0, false, false
	for scanner := (xmlread.Scanner{Rest: text}); scanner.Rest != ""; {
		at := len(text) - len(scanner.Rest)
		tag := scanner.Next()
		if tag.Kind != xmlread.Start && tag.Kind != xmlread.End {
			continue
		}
		if into != nil && *into == "" {
			*into = xmlread.Content(text[from:at], false)
		}
		into, from = nil, at+len(tag.Raw)
		starts := tag.Kind == xmlread.Start && !tag.Empty()
		isRoot := tag.Local() == "urlset" || tag.Local() == "sitemapindex"
		if isRoot {
			prefix, closed = strings.TrimSuffix(tag.Name, tag.Local()), !starts
			r.Index = r.Index || tag.Local() == "sitemapindex"
		}
		if name := strings.TrimPrefix(tag.Name, prefix); isRoot || name == "url" || name == "sitemap" {
			if open {
				if err := r.add(entry); err != nil {
					return err
				}
			}
			entry, open = fields{}, starts && !isRoot
			closed = closed && !open
		} else if starts {
			into = entry.field(name)
		}
	}
	if !closed {
		return fmt.Errorf("the sitemap is cut short: it ends on line %d, before its closing tags", xmlread.Line(text))
	}
	return nil
}

// field is where the text of an element belongs.
func (f *fields) field(name string) *string {
	switch name {
	case "loc":
		return &f.location
	case "lastmod":
		return &f.lastMod
	case "changefreq":
		return &f.frequency
	case "news:title", "n:title":
		return &f.title
	}
	return nil
}
