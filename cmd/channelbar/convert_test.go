package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/channelbar/channelbar/cdfcore/digest"
)

// newsstand is a site whose files a test changes while it runs.
type newsstand struct {
	*httptest.Server
	files sync.Map
	asked sync.Map
}

func openNewsstand(t *testing.T, files map[string]string) *newsstand {
	site := &newsstand{}
	for path, text := range files {
		site.files.Store(path, text)
	}
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.asked.Store(r.URL.Path, true)
		text, ok := site.files.Load(r.URL.Path)
		switch {
		case !ok:
			http.NotFound(w, r)
		case strings.HasPrefix(text.(string), "/"):
			http.Redirect(w, r, text.(string), http.StatusMovedPermanently)
		default:
			w.Header().Set("Set-Cookie", "session=secret")
			_, _ = io.WriteString(w, text.(string))
		}
	}))
	t.Cleanup(site.Close)
	return site
}

func postsNamed(titles ...string) string {
	items := ""
	for _, title := range titles {
		items += fmt.Sprintf("<item><title>%s</title><link>/%[1]s</link><description>About %[1]s</description></item>", title)
	}
	return "<rss><channel><title>Blog</title>" + items + "</channel></rss>"
}

func TestImportAsksForTheFeedOfAnAddressThatAlsoHasAPage(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept"), "application/atom+xml") {
			_, _ = io.WriteString(w, `<feed><title>Notes</title><entry><title>Tides</title><link href="/tides"/></entry></feed>`)
		} else {
			_, _ = io.WriteString(w, `<html><title>Notes</title><a href="/about">About</a>`)
		}
	}))
	defer site.Close()
	out, err := exec.CommandContext(t.Context(), "channelbar", "import", site.URL+"/notes").Output()
	if err != nil || !bytes.Contains(out, []byte("<TITLE>Tides</TITLE>")) {
		t.Errorf("%v:\n%s", err, out)
	}
}

func readDigest(name string) (digest.Digest, []string) {
	data, _ := os.ReadFile(name)
	whole, _ := digest.ReadJSON(data)
	var titles []string
	for _, item := range whole.Items {
		titles = append(titles, item.Title)
	}
	slices.Sort(titles)
	return whole, titles
}

func TestDigestRefreshesEachProviderOnItsOwnTerms(t *testing.T) {
	site := openNewsstand(t, map[string]string{
		"/news.cdf": `<CHANNEL><LOGO HREF="logo.gif" STYLE="ICON"/><ITEM HREF="gale"/></CHANNEL>`,
		"/gale":     `<html><title>Gale</title><img src="gale.gif">Stay in.`,
		"/feed":     postsNamed("One"),
	})
	news, feed, dir := site.URL+"/news.cdf", site.URL+"/feed", t.TempDir()
	out := filepath.Join(dir, "digest.json")
	gather := func(command digestCommand, wantErr error, want ...string) digest.Digest {
		t.Helper()
		command.Sources, command.Out, command.State = append(command.Sources, news, feed), out, dir
		err := command.Run(t.Context(), nil)
		whole, titles := readDigest(out)
		if !errors.Is(err, wantErr) || !slices.Equal(titles, want) {
			t.Fatalf("got %q and %v, want %q and %v", titles, err, want, wantErr)
		}
		return whole
	}

	first := gather(digestCommand{}, nil, "Gale", "One")
	for _, unneeded := range []string{"/logo.gif", "/gale.gif", "/One"} {
		if _, asked := site.asked.Load(unneeded); asked {
			t.Errorf("%s was fetched", unneeded)
		}
	}

	site.files.Store("/feed", postsNamed("Two"))
	site.files.Store("/news.cdf", "<html><title>Back soon</title></html>")
	gather(digestCommand{Due: true}, nil, "Gale", "One")
	if whole := gather(digestCommand{Every: []string{feed + "=1ns", "1h"}}, nil, "Gale", "One", "Two"); whole.Channels[0].Error != "" {
		t.Errorf("a channel that was not due was fetched: %+v", whole.Channels[0])
	}

	last := gather(digestCommand{Sources: []string{site.URL + "/never.cdf"}}, foundFaults, "Gale", "One", "Two")
	if !strings.Contains(last.Channels[0].Error, "404") || !strings.Contains(last.Channels[1].Error, "Back soon") {
		t.Errorf("the failures are not named: %+v", last.Channels)
	}
	for _, item := range first.Items {
		if !slices.Contains(last.Items, item) {
			t.Errorf("%+v has changed: %+v", item, last.Items)
		}
	}
}

func TestDigestWatches(t *testing.T) {
	site := openNewsstand(t, map[string]string{"/feed": postsNamed("One")})
	dir := t.TempDir()
	command := digestCommand{Sources: []string{site.URL + "/feed"}, Out: filepath.Join(dir, "digest.json"), State: dir, Watch: true, Every: []string{"50ms"}}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	ended := make(chan error)
	go func() { ended <- command.Run(ctx, nil) }()
	for _, titles := range [][]string{{"One"}, {"One", "Two"}} {
		site.files.Store("/feed", postsNamed(titles...))
		for _, got := readDigest(command.Out); !slices.Equal(got, titles) && ctx.Err() == nil; _, got = readDigest(command.Out) {
			time.Sleep(10 * time.Millisecond)
		}
	}
	if ctx.Err() != nil {
		t.Error("the digest did not follow the feed")
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestAStrictReaderAcceptsTheWARC(t *testing.T) {
	site := openNewsstand(t, map[string]string{
		"/feed": postsNamed("Moved", "Gone"), "/Moved": "/page", "/page": `<html><img src="empty.gif">`, "/empty.gif": "",
	})
	for _, name := range []string{"blog.warc", "blog.warc.gz"} {
		command := exportCommand{Source: strings.Replace(site.URL, "//", "//me:secret@", 1) + "/feed", To: "warc", Out: filepath.Join(t.TempDir(), name)}
		if err := command.Run(t.Context(), bufio.NewWriter(io.Discard)); err != nil {
			t.Fatal(err)
		}
		reader, err := gowarc.NewWarcFileReader(command.Out, 0, gowarc.WithStrictValidation())
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for record, err := range reader.Records() {
			if err != nil || len(record.Validation) > 0 {
				t.Fatalf("after %q: %v, %v", got, err, record.Validation)
			}
			got = append(got, record.WarcRecord.Type().String()+" "+strings.TrimPrefix(record.WarcRecord.WarcHeader().Get(gowarc.WarcTargetURI), site.URL))
		}
		_ = reader.Close()
		slices.Sort(got)
		if want := []string{"resource /Gone", "response /Moved", "response /empty.gif", "response /page", "warcinfo "}; !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
		if data, _ := os.ReadFile(command.Out); bytes.Contains(data, []byte("secret")) {
			t.Errorf("%s has a password or a cookie:\n%s", name, data)
		}
	}
}
