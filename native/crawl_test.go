package native_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/testsite"
	"github.com/channelbar/channelbar/native"
)

// smallSite has a hub page that leads to a child, and can be edited between crawls.
type smallSite struct {
	url   string
	dir   string
	files sync.Map
}

func newSmallSite(t *testing.T) *smallSite {
	s := &smallSite{dir: filepath.Join(t.TempDir(), "copy")}
	s.files.Store("/c.cdf", `<CHANNEL HREF="hub.html" LEVEL="1"><TITLE>Small</TITLE></CHANNEL>`)
	s.files.Store("/hub.html", `<html><a href="/deep/child.html">child</a><a href="/later.html">later</a>`)
	s.files.Store("/deep/child.html", `<html>first`)
	s.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch answer, _ := s.files.Load(r.URL.Path); answer := answer.(type) {
		case string:
			_, _ = io.WriteString(w, answer)
		case int:
			w.WriteHeader(answer)
		default:
			http.NotFound(w, r)
		}
	}).URL
	return s
}

func (s *smallSite) crawl(t *testing.T) (*native.Outcome, error) {
	return native.Crawl(t.Context(), s.url+"/c.cdf", s.dir, native.Options{})
}

func (s *smallSite) mustCrawl(t *testing.T) *snapshot.Manifest {
	t.Helper()
	outcome, err := s.crawl(t)
	must(t, err)
	return outcome.Manifest
}

func (s *smallSite) path(name string) string {
	return filepath.Join(s.dir, "http", strings.NewReplacer("http://", "", ":", "+").Replace(s.url), name)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pages reads every copied file of a folder.
func pages(t *testing.T, dir string) map[string]string {
	return filesUnder(t, filepath.Join(dir, "http"))
}

func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir)] = string(body)
		return err
	}))
	return files
}

func TestAnUpdateEndsLikeAFreshCrawl(t *testing.T) {
	s := newSmallSite(t)
	s.mustCrawl(t)
	for _, edit := range []func(){
		func() { s.files.Store("/deep/child.html", "<html>second") },
		func() { s.files.Store("/later.html", "<html>now here, so the unchanged hub must link to it") },
		func() { must(t, os.Remove(s.path("hub.html"))) },
		func() { s.files.Delete("/deep/child.html") },
	} {
		edit()
		s.mustCrawl(t)
		fresh := t.TempDir()
		_, err := native.Crawl(t.Context(), s.url+"/c.cdf", fresh, native.Options{})
		must(t, err)
		if diff := cmp.Diff(pages(t, fresh), pages(t, s.dir)); diff != "" {
			t.Fatal(diff)
		}
	}
	if _, err := os.Stat(s.path("deep")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the emptied folder is still there: %v", err)
	}
}

func TestAFailedUpdateKeepsTheCopy(t *testing.T) {
	s := newSmallSite(t)
	s.mustCrawl(t)
	before := pages(t, s.dir)

	s.files.Store("/hub.html", http.StatusInternalServerError)
	if manifest := s.mustCrawl(t); manifest.Complete || manifest.Entries[0].State != snapshot.StateStale {
		t.Errorf("after a failed page: %+v", manifest)
	}
	s.files.Store("/c.cdf", "<html><title>Back soon</title>")
	if _, err := s.crawl(t); err == nil {
		t.Error("an error page was taken for the channel")
	}
	if diff := cmp.Diff(before, pages(t, s.dir)); diff != "" {
		t.Error(diff)
	}
}

func TestOtherPeoplesFilesAreLeftAlone(t *testing.T) {
	s := newSmallSite(t)
	index := filepath.Join(s.dir, "index.html")
	must(t, errors.Join(os.Mkdir(s.dir, 0o777), os.WriteFile(index, []byte("mine"), 0o666)))
	if _, err := s.crawl(t); err == nil || !strings.Contains(err.Error(), "its own index.html") {
		t.Fatalf("got %v", err)
	}
	must(t, os.Remove(index))
	s.mustCrawl(t)

	must(t, os.WriteFile(s.path("deep/notes.txt"), nil, 0o666))
	s.files.Delete("/deep/child.html")
	s.mustCrawl(t)
	_, err := os.Stat(s.path("deep/notes.txt"))
	must(t, err)

	elsewhere := t.TempDir()
	must(t, errors.Join(os.RemoveAll(s.path("deep")), os.Symlink(elsewhere, s.path("deep"))))
	s.files.Store("/deep/child.html", "<html>back")
	_, err = s.crawl(t)
	if written, _ := os.ReadDir(elsewhere); err == nil || len(written) > 0 {
		t.Errorf("a link led %d files out of the folder; error: %v", len(written), err)
	}
}

func TestAFolderHoldsOneChannelInAKnownFormat(t *testing.T) {
	s := newSmallSite(t)
	if _, err := native.Crawl(t.Context(), s.url+"/typo.cdf", s.dir, native.Options{}); err == nil {
		t.Fatal("a missing channel was crawled")
	}
	if _, err := native.OpenFolder(s.dir); !errors.Is(err, native.ErrNoCopy) {
		t.Errorf("before a crawl: %v", err)
	}
	var meanwhile error
	var once sync.Once
	_, err := native.Crawl(t.Context(), s.url+"/c.cdf", s.dir, native.Options{Progress: func(crawl.Status) {
		once.Do(func() { _, meanwhile = s.crawl(t) })
	}})
	must(t, err)
	if meanwhile == nil || !strings.Contains(meanwhile.Error(), "another crawl") {
		t.Errorf("a second crawl at once: %v", meanwhile)
	}
	if _, err := native.Crawl(t.Context(), s.url+"/other.cdf", s.dir, native.Options{}); err == nil || !strings.Contains(err.Error(), "holds a copy of") {
		t.Errorf("another channel: %v", err)
	}
	must(t, os.WriteFile(filepath.Join(s.dir, ".channelbar", "folder.json"), []byte(`{"version": 99}`), 0o600))
	if _, err := s.crawl(t); !errors.Is(err, snapshot.ErrNewer) {
		t.Errorf("a newer folder: %v", err)
	}
}

func TestAGeneratedSite(t *testing.T) {
	generated, err := testsite.Generate(testsite.Options{URLs: 400})
	must(t, err)
	origin, dir := serve(t, generated.ServeHTTP).URL, t.TempDir()
	total := len(generated.Paths())

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = native.Crawl(ctx, origin+testsite.ChannelPath, dir, native.Options{Progress: func(status crawl.Status) {
		if status.Progress.Done > total/2 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	_, err = native.Crawl(t.Context(), origin+testsite.ChannelPath, dir, native.Options{})
	must(t, err)
	if stats := generated.Reset(); stats.Distinct != total || stats.Bodies > total*5/4 {
		t.Errorf("interrupted and run again over %d files: %+v", total, stats)
	}

	changed := generated.Change(3)
	outcome, err := native.Crawl(t.Context(), origin+testsite.ChannelPath, dir, native.Options{})
	must(t, err)
	if stats := generated.Reset(); stats.Bodies > len(changed)+1 || stats.MaxInFlight > 6 {
		t.Errorf("after %d changes: %+v", len(changed), stats)
	}
	folder, err := native.OpenFolder(dir)
	must(t, err)
	for _, entry := range outcome.Manifest.Entries {
		file, err := folder.Snapshot.Find(folder, entry.URL)
		must(t, err)
		body, err := file.Body.Load(folder)
		must(t, err)
		if _, err := os.Stat(filepath.Join(dir, entry.Copy)); err != nil || !bytes.Equal(body, generated.Body(strings.TrimPrefix(entry.URL, origin))) {
			t.Fatalf("%s is not read back as it was served: %v", entry.URL, err)
		}
	}
}

func TestAPasswordIsUsedAndNeverStored(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "mizzen" && r.URL.Path != "/robots.txt" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path == "/c.cdf" {
			_, _ = io.WriteString(w, `<CHANNEL HREF="p.html"><LOGIN METHOD="BASIC"/></CHANNEL>`)
		}
	})
	dir := t.TempDir()
	_, err := native.Crawl(t.Context(), origin.URL+"/c.cdf", dir, native.Options{})
	if failed, ok := errors.AsType[*native.UpdateError](err); !ok || !failed.Status.NeedsLogin {
		t.Fatalf("without a password: %v", err)
	}
	outcome, err := native.Crawl(t.Context(), strings.Replace(origin.URL, "//", "//ann:mizzen@", 1)+"/c.cdf", dir, native.Options{})
	if must(t, err); len(outcome.Manifest.Entries) != 1 {
		t.Fatalf("with one: %+v", outcome.Manifest)
	}
	for name, body := range filesUnder(t, dir) {
		if strings.Contains(body, "mizzen") || strings.Contains(body, base64.StdEncoding.EncodeToString([]byte("ann:mizzen"))) {
			t.Errorf("%s holds the password", name)
		}
	}
}
