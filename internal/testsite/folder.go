package testsite

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io/fs"
	"mime"
	"os"
	"path"
	"regexp"
	"strings"
	"time"
)

var compressible = regexp.MustCompile(`^text/|xml|json`)

// FolderOptions say how a folder of real files is served.
type FolderOptions struct {
	Dir string
	// Origin is where it will be served, for the sitemap.
	Origin string
	// Fallback answers every missing page with /index.html, as a single-page app needs.
	Fallback bool
	// Compress sends text as gzip to those who ask for that.
	Compress bool
	// Dated adds a sitemap with dates, and lets all but pages be cached for a year.
	Dated bool
}

// ReadFolder serves a folder as a static host would, from memory.
func ReadFolder(options FolderOptions) (*Site, error) {
	s := &Site{files: map[string]*file{}, served: map[string]bool{}, folder: &options}
	if s.addFolder(os.DirFS(options.Dir), "."); len(s.pages) == 0 {
		return nil, fmt.Errorf("%s has no pages", options.Dir)
	}
	if options.Dated {
		sitemap := `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
		for _, page := range s.pages {
			sitemap += fmt.Sprintf("<url><loc>%s%s</loc><lastmod>%s</lastmod></url>\n", options.Origin, page, firstModified.Format(time.RFC3339))
		}
		s.addFile("/sitemap.xml", []byte(sitemap+"</urlset>"))
		s.addFile("/robots.txt", []byte("Sitemap: "+options.Origin+"/sitemap.xml\n"))
	}
	return s, nil
}

// addFolder follows symbolic links, as Debian's manuals need, and passes over broken ones.
func (s *Site) addFolder(root fs.FS, folder string) {
	entries, _ := fs.ReadDir(root, folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if body, err := fs.ReadFile(root, name); err == nil {
			s.addFile("/"+name, body)
		} else {
			s.addFolder(root, name)
		}
	}
}

func (s *Site) addFile(name string, body []byte) {
	extension := path.Ext(name)
	added := newFile(cmp.Or(mime.TypeByExtension(extension), "application/octet-stream"), body)
	s.files[name] = added
	if extension == ".html" {
		s.pages = append(s.pages, name)
	}
	added.lasting = s.folder.Dated && extension != ".html" && name != "/sitemap.xml" && name != "/robots.txt"
	if s.folder.Compress && compressible.MatchString(added.contentType) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(body)
		_ = w.Close()
		added.packed = packed.Bytes()
	}
}

// inFolder is the file that a static host answers a path with, whatever the query.
func (s *Site) inFolder(name string) string {
	switch {
	case s.files[name] != nil:
		return name
	case s.files[strings.TrimSuffix(name, "/")+StartPath] != nil:
		return strings.TrimSuffix(name, "/") + StartPath
	case s.folder.Fallback && path.Ext(name) == "":
		return StartPath
	}
	return name
}
