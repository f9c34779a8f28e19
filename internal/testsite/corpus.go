package testsite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/channelbar/channelbar/cdfcore/links"
)

// outsideHost matches addresses in scripts, comments and text too, so that no crawler, however
// it reads a page, is led off the machine.
var outsideHost = regexp.MustCompile(`(?i)(?:https?:|ftp:)?//[a-z0-9-]+(?:\.[a-z0-9-]+)+`)

// corpus repeats real pages, with each of their URLs pointed at a generated file.
func (b *builder) corpus() error {
	templates, err := readTemplates(b.options.Corpus)
	if err != nil {
		return err
	}
	pages := b.options.URLs / 10
	images := b.options.URLs - pages - 16 - pages/pagesPerSection
	targets := map[links.Kind]func(n int) string{
		links.Hyperlink: func(int) string { return articlePath(b.random.IntN(pages)) },
		links.Frame:     func(int) string { return "/frame.html" },
		links.Style:     func(n int) string { return fmt.Sprintf("/style/sheet%d.css", n%4) },
		links.Script:    func(n int) string { return fmt.Sprintf("/script/part%d.js", n%4) },
		links.Asset:     func(n int) string { return fmt.Sprintf("/images/picture%d.gif", n%images) },
	}
	counts := map[links.Kind]int{}
	localise := func(link links.Link) string {
		target, ok := targets[link.Kind]
		if !ok {
			return StartPath
		}
		n := counts[link.Kind]
		counts[link.Kind]++
		path := target(n)
		if b.files[path] == nil {
			b.addTarget(link.Kind, path, n)
		}
		return path
	}
	for n := range pages {
		page := links.Document{ContentType: typeHTML, Body: templates[n%len(templates)]}
		body := links.Rewrite(page, links.Options{Map: localise}).Body
		b.addPage(articlePath(n), typeHTML, fmt.Sprintf("%s<!-- %d -->", body, n))
	}
	return nil
}

func (b *builder) addTarget(kind links.Kind, path string, n int) {
	switch kind {
	case links.Frame:
		b.add(path, typeHTML, "<!doctype html><title>Frame</title><p>"+b.sentence(30))
	case links.Style:
		b.addSheet(n)
	case links.Script:
		b.addScript(n)
	case links.Asset:
		b.addImage(path, 4500)
	}
}

func readTemplates(corpus string) (templates [][]byte, err error) {
	paths, _ := filepath.Glob(filepath.Join(corpus, "pages", "*.html"))
	if corpus == "" || len(paths) == 0 {
		return nil, errors.New("the corpus shape needs CHANNELBAR_CORPUS to name a folder with pages/*.html")
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		// Crawlers differ on bases, lazy images and nofollow, and all are to get the same work.
		page := links.Document{ContentType: typeHTML, Body: outsideHost.ReplaceAll(body, []byte("/outside"))}
		body = links.Rewrite(page, links.Options{Map: func(link links.Link) string { return link.Ref }, Mode: links.Served}).Body
		templates = append(templates, bytes.ReplaceAll(body, []byte("nofollow"), nil))
	}
	return templates, nil
}
