package importer_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/lint"
)

const feedURL = "https://harbour.test/feed"

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// web is a mock of the web. A value is a body, or an error to fail with.
type web map[string]any

func (w web) fetch(url string) (*importer.File, error) {
	switch answer := w[url].(type) {
	case string:
		return &importer.File{URL: url, Body: []byte(answer)}, nil
	case error:
		return nil, answer
	}
	return nil, errors.New("the site answered 404")
}

func (w web) get(url string) (*importer.Result, error) {
	file, err := w.fetch(url)
	if err != nil {
		return nil, err
	}
	return importer.Import(file, importer.Options{Fetch: w.fetch})
}

// checked writes the result out and reads it again, failing the test if check finds an error in it.
func checked(t testing.TB, result *importer.Result, err error) *cdfcore.Channel {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	text, err := result.Text()
	if err != nil {
		t.Fatal(err)
	}
	doc, err := cdfcore.Read(text, cdfcore.Options{URL: result.URL})
	if err != nil {
		t.Fatal(err)
	}
	if found := lint.Check(doc, lint.Options{Profiles: []lint.Profile{lint.XML}}); lint.HasError(found) {
		t.Fatalf("check finds errors: %+v\nin:\n%.2000s", found, text)
	}
	return doc.Channel
}

func (w web) channel(t testing.TB, url string) *cdfcore.Channel {
	t.Helper()
	result, err := w.get(url)
	return checked(t, result, err)
}

func channelOf(t testing.TB, text string) *cdfcore.Channel {
	t.Helper()
	return web{feedURL: text}.channel(t, feedURL)
}

// outline has a line for each node: its depth in dots, then the parts that it has.
func outline(node *cdfcore.Node) []string {
	parts := []string{node.Title, node.URL}
	if !node.LastMod.IsZero() {
		parts = append(parts, node.LastMod.Format(time.DateTime))
	}
	if node.Abstract != "" {
		parts = append(parts, node.Abstract)
	}
	lines := []string{strings.Join(parts, " | ")}
	for _, child := range node.Children {
		for _, line := range outline(child) {
			lines = append(lines, "."+line)
		}
	}
	return lines
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func failsWith(t testing.TB, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, want one with %q", err, cause)
	}
}

func zipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func rss(inner string) string {
	return `<rss version="2.0" xmlns:sy="http://purl.org/rss/1.0/modules/syndication/"><channel><title>T</title>` + "\n" + inner + "\n</channel></rss>"
}

func atom(inner string) string {
	return `<feed xmlns="http://www.w3.org/2005/Atom"><title>T</title>` + "\n" + inner + "\n</feed>"
}

func jsonFeed(items string) string {
	return `{"version": "https://jsonfeed.org/version/1.1", "title": "T", "items": [` + "\n" + items + "\n]}"
}
