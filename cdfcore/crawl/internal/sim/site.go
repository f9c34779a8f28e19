package sim

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
)

// Site is a channel whose pages, links, images and robots.txt change at random.
type Site struct {
	// Schedule is the channel's SCHEDULE element.
	Schedule string

	web      *Web
	origin   string
	random   *rand.Rand
	pages    int
	maxImage int
	listed   map[int]bool
	lastMod  map[int]time.Time
	edits    int
}

// NewSite puts so many pages on the web, and as many images of up to that size.
func NewSite(web *Web, origin string, seed uint64, pages, maxImage int) *Site {
	s := &Site{
		Schedule: `<SCHEDULE><INTERVALTIME HOUR="1"/><LATESTTIME MIN="30"/></SCHEDULE>`,
		web:      web, origin: origin, random: rand.New(rand.NewPCG(seed, 1)), pages: pages, maxImage: maxImage,
		listed: map[int]bool{}, lastMod: map[int]time.Time{},
	}
	for i := range pages {
		s.listed[i] = i%3 == 0
		s.editPage(i)
		s.editImage(i)
	}
	s.web.Pages[origin+"/s.css"] = Text("p{background:url(i0.gif)}")
	s.editDownload()
	s.Publish()
	return s
}

// URL is the channel file's.
func (s *Site) URL() string { return s.origin + "/c.cdf" }

func (s *Site) pageURL(i int) string { return fmt.Sprintf("%s/p%d.html", s.origin, i) }

func (s *Site) setPage(i int, page Page) {
	s.edits++
	s.web.Pages[s.pageURL(i)], s.lastMod[i] = page, Epoch.Add(time.Duration(s.edits)*time.Minute)
}

func (s *Site) editPage(i int) {
	var body strings.Builder
	fmt.Fprintf(&body, `<link rel=stylesheet href=s.css><h1>Edit %d</h1><img src=i%d.gif>`, s.edits, i)
	for range 3 {
		fmt.Fprintf(&body, `<a href=p%d.html>more</a><img src=i%d.gif>`, s.random.IntN(s.pages), s.random.IntN(s.pages))
	}
	s.setPage(i, Text(body.String()))
}

func (s *Site) filler(size int) Page {
	s.edits++
	word := fmt.Appendf(nil, "%d ", s.edits)
	return Page{Body: bytes.Repeat(word, size/len(word)+1)}
}

func (s *Site) editImage(i int) {
	s.web.Pages[fmt.Sprintf("%s/i%d.gif", s.origin, i)] = s.filler(s.random.IntN(s.maxImage))
}

// editDownload changes a listed file that is now and then large enough for a host to hold.
func (s *Site) editDownload() {
	size := 100
	if s.random.IntN(10) == 0 {
		size = crawl.HoldFrom
	}
	s.web.Pages[s.origin+"/download.bin"] = s.filler(size)
}

// Change makes one change of some kind.
func (s *Site) Change() {
	i, other := s.random.IntN(s.pages), s.random.IntN(s.pages)
	switch s.random.IntN(12) {
	case 0:
		s.listed[i] = !s.listed[i]
	case 1:
		s.setPage(i, Page{Status: 404})
	case 2:
		// Only downwards, so that there is no circle.
		if other < i {
			s.setPage(i, Page{Status: 301, Header: Page{}.Header.With("location", s.pageURL(other))})
		}
	case 3:
		s.web.Pages[s.origin+"/robots.txt"] = Text(fmt.Sprintf("User-agent: *\nDisallow: /p%d.\nDisallow: /i%d.", i, other))
	case 4:
		s.editDownload()
	case 5, 6, 7:
		s.editImage(i)
	default:
		s.editPage(i)
	}
	s.Publish()
}

// Publish writes the channel file. Every other page has a LASTMOD, which is true to it.
func (s *Site) Publish() {
	var text strings.Builder
	fmt.Fprintf(&text, `<CHANNEL><TITLE>Site</TITLE>%s<ITEM HREF="download.bin"/>`, s.Schedule)
	for i := range s.pages {
		if !s.listed[i] {
			continue
		}
		fmt.Fprintf(&text, `<ITEM HREF="p%d.html" LEVEL="%d"`, i, i%4)
		if i%2 == 0 && s.web.Pages[s.pageURL(i)].Status != 301 {
			text.WriteString(s.lastMod[i].Format(` LASTMOD="2006-01-02T15:04"`))
		}
		text.WriteString("/>")
	}
	s.web.Pages[s.URL()] = Text(text.String() + "</CHANNEL>")
}
