package crawl

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// urlID is a URL's place in a table.
type urlID int32

const noURL urlID = -1

// table numbers every URL that an update meets, so that links are small and a walk over stored
// links hashes no text.
type table struct {
	texts []string
	ids   map[string]urlID
	nodes []*node
	// size is about how much memory the URLs take. From crowded on, those that will not be fetched
	// are left out, and at twice that no more links are taken at all.
	size, crowded int
}

// newTable has room to mention six usual URLs for each that may be stored.
func newTable(limits Limits) *table {
	const least, perURL = 16 << 20, 800
	return &table{ids: map[string]urlID{}, crowded: max(least, limits.MaxURLs*perURL)}
}

func (t *table) text(id urlID) string { return t.texts[id] }
func (t *table) has(id urlID) bool    { return id >= 0 && int(id) < len(t.texts) }

func (t *table) intern(text string) urlID {
	if id, ok := t.ids[text]; ok {
		return id
	}
	// The text may be part of something much larger, which it would keep in memory.
	return t.add(strings.Clone(text))
}

func (t *table) add(text string) urlID {
	const overhead = 80
	id := urlID(len(t.texts))
	t.size += len(text) + overhead
	t.texts, t.ids[text] = append(t.texts, text), id
	return id
}

func encodeTexts(w *wire.Writer, texts []string) {
	w.Int(len(texts))
	for _, text := range texts {
		w.Text(text)
	}
}

// decode adds the URLs that encodeTexts wrote.
func (t *table) decode(in *wire.Reader) {
	count := in.Count()
	if len(t.ids) == 0 {
		t.ids, t.texts = make(map[string]urlID, count), make([]string, 0, count)
	}
	for range count {
		t.add(in.Text())
	}
}

// splitURL takes apart an http or https URL in normal form, without userinfo.
func splitURL(url string) (origin, host, path string) {
	start := strings.IndexByte(url, ':') + len("://")
	end := start + strings.IndexByte(url[start:], '/')
	return url[:end], url[start:end], url[end:]
}

func originOf(url string) string {
	origin, _, _ := splitURL(url)
	return origin
}

func hostOf(url string) string {
	_, host, _ := splitURL(url)
	return host
}
