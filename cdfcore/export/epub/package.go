package epub

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/article"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	declaration = `<?xml version="1.0" encoding="utf-8"?>` + "\n"
	container   = declaration + `<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>
`
	endPage = "</body></html>\n"
)

func escape(text string) []byte { return article.AppendEscaped(nil, text) }

func startPage(title, language, direction string) []byte {
	page := []byte(declaration + "<!DOCTYPE html>\n" + `<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"`)
	if language != "" {
		page = fmt.Appendf(page, ` lang="%s" xml:lang="%[1]s"`, language)
	}
	if direction != "" {
		page = fmt.Appendf(page, ` dir="%s"`, direction)
	}
	return fmt.Appendf(page, `><head><title>%s</title><link rel="stylesheet" href="style.css"/></head><body>`, escape(title))
}

func (b *Book) title() string {
	return cmp.Or(strings.TrimSpace(b.channel.Title), digest.PublicURL(b.snapshot.URL))
}

// identifier differs for books with different chapters, or a library would take one for the other.
func (b *Book) identifier() string {
	sum := sha256.Sum256(fmt.Appendln(nil, b.snapshot.URL, b.snapshot.Tag(), len(b.chapters)))
	return fmt.Sprintf("channelbar:%x", sum[:16])
}

func (b *Book) navigation() []byte {
	page := fmt.Appendf(startPage(b.title(), "", ""), `<nav epub:type="toc"><h1>%s</h1>`, escape(b.title()))
	var list func([]*heading)
	list = func(headings []*heading) {
		page = append(page, "<ol>\n"...)
		for _, h := range headings {
			if page = fmt.Appendf(page, `<li><a href="%s">%s</a>`, h.first().name, escape(h.label())); len(h.children) > 0 {
				list(h.children)
			}
			page = append(page, "</li>\n"...)
		}
		page = append(page, "</ol>"...)
	}
	list(b.contents)
	return append(page, "</nav>"+endPage...)
}

// oldNavigation is the contents for readers that know only EPUB 2.
func (b *Book) oldNavigation() []byte {
	file := fmt.Appendf(nil, declaration+`<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1">
<head><meta name="dtb:uid" content="%s"/></head><docTitle><text>%s</text></docTitle><navMap>`, b.identifier(), escape(b.title()))
	count := 0
	var list func([]*heading)
	list = func(headings []*heading) {
		for _, h := range headings {
			count++
			file = fmt.Appendf(file, "\n"+`<navPoint id="n%d"><navLabel><text>%s</text></navLabel><content src="%s"/>`, count, escape(h.label()), h.first().name)
			list(h.children)
			file = append(file, "</navPoint>"...)
		}
	}
	list(b.contents)
	return append(file, "</navMap></ncx>\n"...)
}

func (b *Book) packageFile() []byte {
	var items, spine []byte
	language := ""
	walk(b.contents, func(h *heading) {
		if c := h.chapter; c != nil {
			language = cmp.Or(language, c.language)
			items = fmt.Appendf(items, `<item id="%s" href="%[1]s" media-type="application/xhtml+xml"/>`+"\n", c.name)
			spine = fmt.Appendf(spine, `<itemref idref="%s"/>`+"\n", c.name)
		}
	})
	for _, p := range b.pictures.written {
		items = fmt.Appendf(items, `<item id="%s" href="%[1]s" media-type="%s"/>`+"\n", p.name, p.mediaType)
	}
	site, _ := weburl.Parse(b.snapshot.URL)
	return fmt.Appendf(nil, declaration+`<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="id">%s</dc:identifier>
<dc:title>%s</dc:title>
<dc:creator>%s</dc:creator>
<dc:language>%s</dc:language>
<dc:source>%s</dc:source>
<dc:date>%s</dc:date>
<meta property="dcterms:modified">%[6]s</meta>
</metadata>
<manifest>
<item id="contents" href="contents.xhtml" media-type="application/xhtml+xml" properties="nav"/>
<item id="ncx" href="contents.ncx" media-type="application/x-dtbncx+xml"/>
<item id="style" href="style.css" media-type="text/css"/>
%s</manifest>
<spine toc="ncx">
<itemref idref="contents"/>
%s</spine>
</package>
`, b.identifier(), escape(b.title()), escape(site.Hostname()), cmp.Or(language, "und"), escape(digest.PublicURL(b.snapshot.URL)),
		b.snapshot.CrawledAt.UTC().Format("2006-01-02T15:04:05Z"), items, spine)
}
