package native_test

import (
	"archive/zip"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/native"
)

// testdata/version1.zip has a site, and the folders that commit ef5270b made of its first page's
// address, with --level 2 and without.
func TestFoldersOfVersion1OpenWholeAndKeepTheirMeaning(t *testing.T) {
	archive, err := zip.OpenReader("testdata/version1.zip")
	must(t, err)
	defer archive.Close()
	for name, files := range map[string]int{"level": 5, "plain": 3} {
		root := t.TempDir()
		must(t, os.CopyFS(root, archive))
		dir, site := filepath.Join(root, name), filepath.Join(root, "site")
		readBack(t, dir, site, files)

		url, options, err := native.Remembered(dir)
		must(t, err)
		// The folder's address has a fixed port, so a proxy stands in for the site.
		options.Requests.Proxy = serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", map[bool]string{true: "text/css", false: "text/html"}[strings.HasSuffix(r.URL.Path, ".css")])
			http.FileServer(http.Dir(site)).ServeHTTP(w, r)
		}).URL
		options.Read, options.Asker = importer.ForCrawl, source.CommandLine
		outcome, err := native.Crawl(t.Context(), url, dir, options)
		if must(t, err); outcome.Counts[snapshot.StateUnchanged] != files || outcome.Manifest.Totals.Entries != files {
			t.Errorf("%s, updated: %v", name, outcome.Counts)
		}

		must(t, os.Remove(filepath.Join(site, "style.css")))
		must(t, os.WriteFile(filepath.Join(site, "index.html"), []byte(`<title>Harbour</title><p>The harbour's notices: <a href="tides.html">tides</a>.`), 0o666))
		options.Force = true
		_, err = native.Crawl(t.Context(), url, dir, options)
		must(t, err)
		readBack(t, dir, site, files-1)
		if left := pages(t, dir); len(left) != files-1 {
			t.Errorf("%s has %d files after one was removed", name, len(left))
		}
	}
}

func readBack(t *testing.T, dir, site string, count int) {
	t.Helper()
	folder, err := native.OpenFolder(dir)
	must(t, err)
	files, err := folder.Snapshot.Files(folder)
	if must(t, err); len(files) != count {
		t.Fatalf("%s has %d files, want %d", dir, len(files), count)
	}
	for _, file := range files {
		name := file.URL[strings.LastIndexByte(file.URL, '/')+1:]
		if name == "" {
			name = "index.html"
		}
		want, _ := os.ReadFile(filepath.Join(site, name))
		if body, err := file.Body.Load(folder); err != nil || string(body) != string(want) {
			t.Errorf("%s reads back as %q, %v", file.URL, body, err)
		}
	}
}
