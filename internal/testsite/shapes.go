package testsite

import (
	"fmt"
	"strings"
)

// articles is a site of like pages that share some style sheets and scripts.
type articles struct {
	// pageShare is the part of all URLs that are pages. The rest are nearly all images.
	pageShare                         float64
	pageBytes, imageBytes, linksAPage int
}

func (b *builder) mixed() error {
	return b.articles(articles{pageShare: 0.25, pageBytes: 36_000, imageBytes: 9000, linksAPage: 40})
}

func (b *builder) images() error {
	return b.articles(articles{pageShare: 0.04, pageBytes: 12_000, imageBytes: 1500, linksAPage: 10})
}

func (b *builder) linkHeavy() error {
	return b.articles(articles{pageShare: 0.95, pageBytes: 16_000, imageBytes: 4000, linksAPage: 200})
}

// smallFiles lets a site of a million URLs fit in memory.
func (b *builder) smallFiles() error {
	return b.articles(articles{pageShare: 0.5, pageBytes: 1500, imageBytes: 200, linksAPage: 8})
}

func articlePath(n int) string { return fmt.Sprintf("/news/%d/story%d.html", n/pagesPerSection, n) }

func (b *builder) articles(shape articles) error {
	pages := max(1, int(shape.pageShare*float64(b.options.URLs)))
	var heads []string
	for n := range min(pages, 1+b.options.URLs/400) {
		heads = append(heads, fmt.Sprintf(`<link rel="stylesheet" href="%s"><script src="%s"></script>`, b.addSheet(n), b.addScript(n)))
	}
	navigation := 3 + (pages-1)/pagesPerSection
	images := b.options.URLs - pages - len(b.files) - navigation
	for n := range pages {
		var page strings.Builder
		fmt.Fprintf(&page, "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>%s</title>\n%s</head>\n<body>\n<ul class=\"related\">\n",
			b.sentence(5), heads[n%len(heads)])
		for link := range shape.linksAPage {
			target := articlePath(b.random.IntN(pages))
			if link%2 == 0 {
				target = ".." + strings.TrimPrefix(target, "/news")
			}
			fmt.Fprintf(&page, "<li><a href=\"%s\">%s</a></li>\n", target, b.sentence(3))
		}
		page.WriteString("</ul>\n")
		for image := n; image < images; image += pages {
			path := b.addImage(fmt.Sprintf("/images/%d/picture%d.gif", image/200, image), shape.imageBytes)
			fmt.Fprintf(&page, "<img src=\"%s\" width=\"120\" height=\"80\" alt=\"%s\">\n", path, b.sentence(2))
		}
		for page.Len() < shape.pageBytes {
			fmt.Fprintf(&page, "<p class=\"text\">%s <em>%s</em> %s.</p>\n", b.sentence(25), b.sentence(2), b.sentence(20))
		}
		b.addPage(articlePath(n), typeHTML, page.String()+"</body></html>\n")
	}
	return nil
}

// archive is a site of 1998: frames, tables, capitals, Latin-1, queries, deep folders and a few
// large pictures.
func (b *builder) archive() error {
	const latin1 = "text/html; charset=iso-8859-1"
	issues := b.options.URLs / 5
	// One parameter only, as wget2 1.99 does not decode &amp; in a link.
	issuePath := func(n int) string { return fmt.Sprintf("/cgi-bin/issue.asp?no=%d", n) }
	spacer := b.addImage("/Art/Spacer.GIF", 20)
	b.add("/Art/house.css", typeCSS, fmt.Sprintf("@import url(%s);\nTD { font-size: 10pt }\n", b.addSheet(0)))
	for n := range issues {
		folder := fmt.Sprintf("/Archive/%d/Vol%d/No%d/", 1990+n%9, n%40, n)
		var menu, text strings.Builder
		fmt.Fprintf(&menu, "<HTML><BODY BACKGROUND=\"%s\"><TABLE>\r\n", b.addImage(folder+"Paper.GIF", 3000))
		for range 30 {
			fmt.Fprintf(&menu, "<TR><TD><IMG SRC=%s WIDTH=4><TD><A HREF=\"%s\" TARGET=_top>%s</A>\r\n", spacer, issuePath(b.random.IntN(issues)), b.sentence(2))
		}
		coverBytes := 12_000
		if n%40 == 0 {
			coverBytes = 1_200_000
		}
		b.addImage(folder+"Cover Art.GIF", coverBytes)
		text.WriteString("<HTML><LINK REL=StyleSheet HREF=\"/Art/house.css\"><BODY><IMG SRC=\"Cover%20Art.GIF\"><TABLE>\r\n")
		for text.Len() < 28_000 {
			fmt.Fprintf(&text, "<TR><TD VALIGN=top><FONT FACE=\"Arial\" SIZE=2><B>Caf\xe9</B> %s</FONT></TD></TR>\r\n", b.sentence(9))
		}
		b.addPage(issuePath(n), latin1, fmt.Sprintf("<HTML><TITLE>No. %d</TITLE><FRAMESET COLS=\"160,*\"><FRAME SRC=\"%s\"><FRAME SRC=\"%s\"></FRAMESET></HTML>\r\n",
			n, b.add(folder+"Menu.HTM", latin1, menu.String()), b.add(folder+"Text.HTM", latin1, text.String())))
	}
	return nil
}
