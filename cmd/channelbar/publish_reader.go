package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/internal/site"
)

// readerPages are where a subscriber goes. The site's other pages, such as the previewer, are left out.
var readerPages = []string{"subscribe.html", "reader.html"}

var (
	namedFile = regexp.MustCompile(`[\w./-]+\.(?:js|wasm|css|svg|png|gif|json|webmanifest)\b`)
	menuLink  = regexp.MustCompile(`(?m)^\s*<a href="(?:index|guide|rules)\.html".*</a>\n`)
)

// refuseForeign keeps the reader out of a folder of the same name that is the site's own.
func refuseForeign(dir string) error {
	entries, _ := os.ReadDir(dir) // There is none at first.
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "instance.json" }) {
		return fmt.Errorf("%s is where the reader goes, and the site has files of its own there", dir)
	}
	return nil
}

// writeReader copies what subscribing and reading need, and gives its size. That is the reader's pages, its two
// workers, and the files that those name, so no list here has to follow the reader's.
func writeReader(pages *site.Site, dir string) (size int, err error) {
	built := pages.FS()
	names := slices.Concat([]string{"instance.json", "sw.js", "crawler.js"}, readerPages)
	for _, folder := range []string{"buttons", "zones"} {
		_ = fs.WalkDir(built, folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
	}
	for i := 0; i < len(names); i++ {
		var body []byte
		if path.Ext(names[i]) == ".wasm" {
			body, err = pages.Packed(names[i])
		} else {
			body, err = fs.ReadFile(built, names[i])
		}
		if err != nil {
			return 0, fmt.Errorf("the program's web pages lack %s", names[i])
		}
		if slices.Contains(readerPages, names[i]) {
			body = forPublisher(body)
		}
		for _, named := range filesNamed(built, names[i], body) {
			if !slices.Contains(names, named) {
				names = append(names, named)
			}
		}
		if err := writeIfChanged(filepath.Join(dir, filepath.FromSlash(names[i])), body); err != nil {
			return 0, err
		}
		size += len(body)
	}
	return size, nil
}

func filesNamed(built fs.FS, name string, body []byte) (names []string) {
	if !slices.Contains([]string{".html", ".js", ".css", ".webmanifest"}, path.Ext(name)) {
		return nil
	}
	for _, ref := range namedFile.FindAll(body, -1) {
		named := path.Join(path.Dir(name), string(ref))
		if _, err := fs.Stat(built, named); err == nil {
			names = append(names, named)
		}
	}
	return names
}

// forPublisher takes out the links to pages that are not published, and keeps the page out of search engines and of the site's channel.
func forPublisher(page []byte) []byte {
	return []byte(strings.NewReplacer(
		`href="index.html"`, `href="reader.html"`,
		"</head>", `  <meta name="robots" content="noindex">`+"\n</head>",
	).Replace(string(menuLink.ReplaceAll(page, nil))))
}

// writeIfChanged leaves a file's date alone if it can, for uploads that go by dates.
func writeIfChanged(name string, body []byte) error {
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, body) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, body, 0o666)
}
