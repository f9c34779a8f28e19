package crawl

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// urlID is a URL's place in a urlTable.
type urlID int32

// urlTable numbers every URL that an update meets, so that links are small and a walk over stored
// links hashes no text.
type urlTable struct {
	texts []string
	ids   map[string]urlID
	// size is about how much memory the URLs take.
	size int
}

// crowded is the size from which a table leaves out the URLs that will not be fetched, which is
// some 120,000 usual ones. At twice that it takes no more links at all.
const crowded = 16 << 20

func (t *urlTable) text(id urlID) string { return t.texts[id] }
func (t *urlTable) has(id urlID) bool    { return id >= 0 && int(id) < len(t.texts) }

func (t *urlTable) intern(text string) urlID {
	if id, ok := t.ids[text]; ok {
		return id
	}
	// The text may be part of something much larger, which it would keep in memory.
	return t.add(strings.Clone(text))
}

func (t *urlTable) add(text string) urlID {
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
func (t *urlTable) decode(in *wire.Reader) {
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

func hostOf(url string) string {
	_, host, _ := splitURL(url)
	return host
}
