package server

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/export/epub"
	"github.com/channelbar/channelbar/cdfcore/export/zim"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/words"
)

// What one request on Cloudflare can do within 30 seconds of CPU time, 128 MB and 1,000 reads. Each
// stored value may be read four times.
const (
	workerExportText   = 60_000_000
	workerExportStored = 200 * snapshot.PackSize
	archiveKeepBytes   = 12 << 20
)

func serveBook(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		store := c.newPackStore()
		since, err := epub.ParseSince(c.r.URL.Query().Get("since"), time.UTC, s, store)
		if errors.Is(err, epub.ErrSince) {
			return problem(http.StatusBadRequest, api.Sentence(err.Error()))
		}
		if err != nil || c.notModified(s.Tag()) {
			return err
		}
		if err := c.checkExportSize(s, store, since, "epub"); err != nil {
			return err
		}
		if c.r.Method == http.MethodHead && since.IsZero() {
			return c.download(epub.MediaType, fileName(s.Title, c.id+".epub"), nil)
		}
		book, err := epub.Open(s, store, since)
		if errors.Is(err, epub.ErrNoPages) || errors.Is(err, epub.ErrNothingNew) {
			return problem(http.StatusNotFound, api.Sentence(err.Error()))
		} else if err != nil {
			return err
		}
		return c.download(epub.MediaType, fileName(s.Title, c.id+".epub"), book.Write)
	})
}

func serveKiwixArchive(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		if c.notModified(s.Tag()) {
			return nil
		}
		store := c.newPackStore()
		if err := c.checkExportSize(s, store, time.Time{}, "zim"); err != nil {
			return err
		}
		if c.r.Method == http.MethodHead {
			return c.download(zim.MediaType, fileName(s.Title, c.id+".zim"), nil)
		}
		archive, err := zim.Open(s, store, zim.Options{Keep: archiveKeepBytes})
		if err != nil {
			return err
		}
		c.w.Header().Set("Content-Length", strconv.Itoa(archive.Size()))
		return c.download(zim.MediaType, fileName(s.Title, c.id+".zim"), archive.Write)
	})
}

func (c *call) download(mediaType, name string, write func(io.Writer) error) error {
	if c.startExport(mediaType, "attachment", name); c.r.Method == http.MethodHead {
		return nil
	}
	buffered := bufio.NewWriterSize(c.w, 128<<10)
	if err := write(buffered); err != nil {
		c.w.Header().Del("Content-Length")
		c.w.Header().Del("Content-Disposition")
		return err
	}
	return buffered.Flush()
}

// checkExportSize refuses, before any work, what the worker could not finish.
func (c *call) checkExportSize(s *snapshot.Snapshot, store snapshot.Getter, since time.Time, format string) error {
	if !c.onCloudflare() {
		return nil
	}
	text, stored := 0, 0
	for file, err := range s.All(store) {
		if err != nil {
			return err
		}
		isText := replay.Rewritten(file) || file.Body.Packed != 0
		if !since.IsZero() && !file.ChangedAt.After(since) || format == "epub" && file.Body.Stored() > epub.MaxPictureBytes {
			continue
		}
		if stored += file.Body.Stored(); isText && (format == "zim" || replay.Rewritten(file)) {
			text += file.Body.Length
		}
	}
	if text <= workerExportText && stored <= workerExportStored {
		return nil
	}
	return api.Problemf(http.StatusUnprocessableEntity,
		"This copy is too large for the worker to make into one file: it has %s of text and stores %s, and the limits are %s and %s. "+
			"channelbar export --to %s and channelbar serve have no such limit.",
		words.Size(text), words.Size(stored), words.Size(workerExportText), words.Size(workerExportStored), format)
}
