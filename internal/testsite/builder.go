package testsite

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	typeHTML = "text/html; charset=utf-8"
	typeCSS  = "text/css"

	pagesPerSection = 50
	listedItems     = 20

	// onePixelGIF is a whole image. Decoders ignore what follows it.
	onePixelGIF = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x20\x60\xa0\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
)

var words = strings.Fields(`anchor ballast beacon berth buoy cargo channel chart compass current depth dock
	ebb estuary ferry fog gale harbour helm hull jetty keel knot lantern lighthouse mast mooring net north
	pier pilot port quay reef rudder sail shoal signal slack sound squall stern swell tide tug wake wharf
	a an and at by for from in into of on over past the to under with arrives leaves rises falls waits turns`)

type builder struct {
	options Options
	noise   *rand.ChaCha8
	random  *rand.Rand
	files   map[string]*file
	// pages are what the start page leads to, two clicks away.
	pages []string
}

func (b *builder) add(path, contentType, body string) string {
	b.files[path] = newFile(contentType, []byte(body))
	return path
}

func (b *builder) addPage(path, contentType, body string) {
	b.pages = append(b.pages, b.add(path, contentType, body))
}

// addImage makes an image of half to one and a half times the size, unlike any other.
func (b *builder) addImage(path string, size int) string {
	body := make([]byte, len(onePixelGIF)+size/2+b.random.IntN(size))
	_, _ = b.noise.Read(body[copy(body, onePixelGIF):])
	b.files[path] = newFile("image/gif", body)
	return path
}

func (b *builder) sentence(length int) string {
	chosen := make([]string, length)
	for i := range chosen {
		chosen[i] = words[b.random.IntN(len(words))]
	}
	return strings.Join(chosen, " ")
}

// addSheet makes a style sheet with one background image beside it.
func (b *builder) addSheet(n int) string {
	var css strings.Builder
	b.addImage(fmt.Sprintf("/style/back%d.gif", n), 2000)
	fmt.Fprintf(&css, "body { background: url(back%d.gif) no-repeat; font: 16px/1.5 serif }\n", n)
	for rule := range 150 {
		fmt.Fprintf(&css, ".%s-%d { margin: %dpx; color: #%06x }\n", b.sentence(1), rule, rule%9, b.random.IntN(1<<24))
	}
	return b.add(fmt.Sprintf("/style/sheet%d.css", n), typeCSS, css.String())
}

func (b *builder) addScript(n int) string {
	body := fmt.Sprintf("var notices = %q;\n", b.sentence(1000))
	return b.add(fmt.Sprintf("/script/part%d.js", n), "text/javascript", body)
}

// addNavigation adds the start page, a page for each section, and the channel.
func (b *builder) addNavigation() {
	var start strings.Builder
	n := 0
	for section := range slices.Chunk(b.pages, pagesPerSection) {
		var list strings.Builder
		for _, path := range section {
			fmt.Fprintf(&list, "<li><a href=\"%s\">%s</a>\n", path, b.sentence(4))
		}
		n++
		path := b.add(fmt.Sprintf("/section%d.html", n), typeHTML, "<!doctype html><title>Section</title><ul>\n"+list.String()+"</ul>")
		fmt.Fprintf(&start, "<li><a href=\"%s\">Section %d</a>\n", path, n)
	}
	b.add(StartPath, typeHTML, "<!doctype html><title>Generated site</title><ul>\n"+start.String()+"</ul>")

	lastMod := ""
	if b.options.LastMod {
		lastMod = ` LASTMOD="` + firstModified.Format("2006-01-02T15:04") + `"`
	}
	var cdf strings.Builder
	fmt.Fprintf(&cdf, "<?XML VERSION=\"1.0\" ENCODING=\"UTF-8\"?>\n<CHANNEL HREF=\"%s\" LEVEL=\"2\">\n", StartPath)
	fmt.Fprintf(&cdf, "  <TITLE>Generated site: %s</TITLE>\n  <SCHEDULE><INTERVALTIME DAY=\"1\"/></SCHEDULE>\n", b.options.Shape)
	for _, path := range b.pages[:min(listedItems, len(b.pages))] {
		fmt.Fprintf(&cdf, "  <ITEM HREF=\"%s\"%s><TITLE>%s</TITLE></ITEM>\n", path, lastMod, b.sentence(4))
	}
	b.add(ChannelPath, "application/x-cdf", cdf.String()+"</CHANNEL>\n")
}
