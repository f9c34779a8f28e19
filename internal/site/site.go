// Package site serves the built pages from a ZIP archive, as Cloudflare serves them from dist/site/.
package site

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
)

// ErrNoPages says how to get the pages for a program that was built without them.
var ErrNoPages = errors.New("this program was built without its web pages, as `go install` builds it. " +
	"Use the program from a release archive or from ./build.sh, or set CHANNELBAR_PAGES to the path of a release's channelbar-pages.zip")

// Site is an http.Handler for the pages.
type Site struct {
	archive   *zip.Reader
	files     map[string]*zip.File
	headers   []headerRule
	redirects []redirectRule
}

// Open gives the pages in the archive that CHANNELBAR_PAGES names, or else those in the program, or else ErrNoPages.
func Open() (*Site, error) {
	name := os.Getenv("CHANNELBAR_PAGES")
	if name == "" {
		if embedded == "" {
			return nil, ErrNoPages
		}
		return Read(strings.NewReader(embedded), int64(len(embedded)))
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("CHANNELBAR_PAGES: %w", err)
	}
	site, err := Read(strings.NewReader(string(data)), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("CHANNELBAR_PAGES: %s is not channelbar-pages.zip: %w", name, err)
	}
	return site, nil
}

// Read opens an archive of dist/site/.
func Read(r io.ReaderAt, size int64) (*Site, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, err
	}
	headers, headersErr := fs.ReadFile(archive, "_headers")
	redirects, redirectsErr := fs.ReadFile(archive, "_redirects")
	if err := errors.Join(headersErr, redirectsErr); err != nil {
		return nil, err
	}
	site := &Site{archive, map[string]*zip.File{}, parseHeaders(string(headers)), parseRedirects(string(redirects))}
	for _, file := range archive.File {
		if !file.FileInfo().IsDir() && !strings.HasPrefix(file.Name, "_") {
			site.files["/"+file.Name] = file
		}
	}
	return site, nil
}

// FS has the files as they were built.
func (s *Site) FS() fs.FS { return s.archive }

// types is the same on every machine, which package mime's table is not.
var types = map[string]string{
	".css": "text/css; charset=utf-8", ".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".json": "application/json", ".wasm": "application/wasm", ".webmanifest": "application/manifest+json",
	".gif": "image/gif", ".png": "image/png", ".svg": "image/svg+xml",
}

// Page implements platform.Site. A nil Site has no pages.
func (s *Site) Page(name string) (http.Header, []byte, error) {
	if s == nil || s.files[name] == nil {
		return nil, nil, nil
	}
	header := http.Header{}
	s.describe(header, name, name)
	body, err := fs.ReadFile(s.archive, name[1:])
	return header, body, err
}

// describe sets the headers for a path that is answered with the named file.
func (s *Site) describe(header http.Header, asked, name string) {
	header.Set("Content-Type", cmp.Or(types[path.Ext(name)], "application/octet-stream"))
	header.Set("Cache-Control", "no-cache")
	applyHeaders(s.headers, asked, header)
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if rule, found := findRedirect(s.redirects, name); found {
		if rule.status != http.StatusOK {
			http.Redirect(w, r, rule.to, rule.status)
			return
		}
		name = rule.to
	}
	file := s.files[name]
	if file == nil {
		http.Error(w, "There is nothing at this address.", http.StatusNotFound)
		return
	}
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "This address takes GET or HEAD.", http.StatusMethodNotAllowed)
		return
	}
	tag := fmt.Sprintf(`"%08x-%x"`, file.CRC32, file.UncompressedSize64)
	header.Set("ETag", "W/"+tag)
	header.Set("Vary", "Accept-Encoding")
	s.describe(header, r.URL.Path, name)
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	if err := send(w, r, file); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// gzipped compresses nothing: it is the archive's own deflate stream, between a header and its checksum. It is nil
// if that would be no smaller.
func gzipped(file *zip.File) (body io.Reader, size uint64) {
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
	trailer := binary.LittleEndian.AppendUint64(nil, file.UncompressedSize64<<32|uint64(file.CRC32))
	size = file.CompressedSize64 + uint64(len(header)+len(trailer))
	raw, err := file.OpenRaw()
	if err != nil || file.Method != zip.Deflate || size >= file.UncompressedSize64 {
		return nil, 0
	}
	return io.MultiReader(strings.NewReader(header), raw, strings.NewReader(string(trailer))), size
}

// Packed is a file as gzip, or else as it is.
func (s *Site) Packed(name string) ([]byte, error) {
	if file := s.files["/"+name]; file != nil {
		if body, _ := gzipped(file); body != nil {
			return io.ReadAll(body)
		}
	}
	return fs.ReadFile(s.archive, name)
}

func send(w http.ResponseWriter, r *http.Request, file *zip.File) error {
	body, size := gzipped(file)
	if body != nil && acceptsGzip(r) {
		w.Header().Set("Content-Encoding", "gzip")
	} else {
		plain, err := file.Open()
		if err != nil {
			return err
		}
		defer plain.Close()
		body, size = plain, file.UncompressedSize64
	}
	w.Header().Set("Content-Length", strconv.FormatUint(size, 10))
	if r.Method == http.MethodHead {
		return nil
	}
	_, err := io.Copy(w, body)
	return err
}

func acceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(strings.ReplaceAll(r.Header.Get("Accept-Encoding"), " ", ""), ",") {
		if name, weight, weighted := strings.Cut(coding, ";q="); strings.EqualFold(name, "gzip") {
			return !weighted || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}
