package zim

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/internal/core/pagetext"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// clusterBytes is libzim's own size: a phone unpacks a whole cluster to show one page.
const clusterBytes = 2 << 20

// The first byte of a cluster.
const (
	uncompressed = 1
	zstandard    = 5
)

// cluster is entries that are stored together.
type cluster struct {
	entries    []*entry
	compressed bool
	// weight is what the entries come to before they are rewritten, and size what the cluster takes in the file.
	weight, size int
	kept         []byte
}

func (e *entry) compressible() bool {
	mediaType := links.MediaType(e.mediaType)
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "json") ||
		strings.HasSuffix(mediaType, "javascript") || e.file != nil && replay.Rewritten(e.file)
}

func (e *entry) weight() int {
	if e.file != nil {
		return e.file.Body.Length
	}
	return len(e.data)
}

// streamed reports whether a cluster is one large file that is sent as it is stored, and so is never in memory.
func (c *cluster) streamed() bool {
	return c.weight > clusterBytes && !c.compressed && c.entries[0].file != nil
}

func (a *Archive) gather(entries []*entry) {
	filling := map[bool]int{}
	for _, e := range entries {
		if e.target != nil {
			continue
		}
		compressed := e.compressible() && (e.weight() <= 4*clusterBytes || e.file == nil || replay.Rewritten(e.file))
		number, found := filling[compressed]
		if !found || a.clusters[number].weight+e.weight() > clusterBytes {
			number, a.clusters = len(a.clusters), append(a.clusters, &cluster{compressed: compressed})
			filling[compressed] = number
		}
		c := a.clusters[number]
		e.cluster, e.blob = number, len(c.entries)
		c.entries, c.weight = append(c.entries, e), c.weight+e.weight()
	}
}

type madeCluster struct {
	*cluster
	// bytes are only the start of a streamed cluster.
	bytes []byte
	err   error
}

func newEncoder(workers int) (*zstd.Encoder, error) {
	level := zstd.SpeedDefault
	if workers > 0 {
		level = zstd.SpeedBetterCompression
	}
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(clusterBytes),
		zstd.WithEncoderConcurrency(max(workers, 1)), zstd.WithLowerEncoderMem(true))
}

func (a *Archive) make(c *cluster) madeCluster {
	if c.kept != nil {
		return madeCluster{c, c.kept, nil}
	}
	// The offsets of the blobs, and of the end, come first.
	data := make([]byte, 1+4*(len(c.entries)+1))
	data[0] = uncompressed
	end := func(blob, at int) { binary.LittleEndian.PutUint32(data[1+4*blob:], uint32(at-1)) }
	end(0, len(data))
	if c.streamed() {
		end(1, len(data)+c.weight)
		return madeCluster{c, data, nil}
	}
	data = append(make([]byte, 0, len(data)+c.weight+c.weight/8), data...)
	for i, e := range c.entries {
		body, err := a.bodyOf(e)
		if err != nil {
			return madeCluster{c, nil, fmt.Errorf("reading %s: %w", e.file.URL, err)}
		}
		data = append(data, body...)
		end(i+1, len(data))
	}
	if c.compressed {
		data = a.encoder.EncodeAll(data[1:], []byte{zstandard})
	}
	return madeCluster{c, data, nil}
}

// bodyOf also learns a page's title.
func (a *Archive) bodyOf(e *entry) ([]byte, error) {
	if e.file == nil {
		return e.data, nil
	}
	body, err := e.file.Body.Load(a.store)
	if err != nil {
		return nil, err
	}
	if pagetext.IsHTML(e.mediaType) {
		head := pagetext.Head(links.Document{ContentType: e.file.ContentType, Body: body})
		e.title, e.language = plain.Line(head.Title, plain.TitleLength), head.Language
	}
	if body = a.layout.Render(nil, e.file, body); len(body) == 0 {
		// Kiwix's checker takes an empty entry for a failed download.
		return []byte("\n"), nil
	}
	if pagetext.IsHTML(e.mediaType) {
		body = forChecker(body)
	}
	return body, nil
}
