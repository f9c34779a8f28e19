package server

import (
	"encoding/binary"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
)

func (c *call) setHeaders(headers [][2]string) {
	for _, header := range headers {
		c.w.Header().Set(header[0], header[1])
	}
}

// serveCopied answers a request under the copy's root from the snapshot that with supplies.
func (c *call) serveCopied(served replay.Copy, with func(read func(*snapshot.Snapshot) error) error) error {
	c.setHeaders(served.SafetyHeaders(c.origin()))
	url, ok := served.URL(c.r.RequestURI)
	if !ok {
		return problem(http.StatusNotFound, "A copied file is at /copy/{id}/{http or https}/{host}/{path}.")
	}
	return with(func(s *snapshot.Snapshot) error {
		file, err := replay.Find(s, snapshot.GetterFunc(c.shard), url)
		if err != nil {
			return err
		}
		if file == nil {
			return c.sendNotStored(replay.NotStored(url, ""))
		}
		if location, ok := served.Location(file); ok {
			// Never a permanent redirect, which a browser would remember after the site had dropped it.
			c.w.Header().Set("Location", location)
			c.w.WriteHeader(http.StatusFound)
			return nil
		}
		if file.Skipped != "" || file.Redirect != "" {
			return c.sendNotStored(replay.NotStored(url, file.Skipped))
		}
		return c.sendCopy(served, file)
	})
}

func (c *call) shard(key string) ([]byte, error) {
	if shard, found := c.shards.Get(key); found {
		return shard, nil
	}
	shard, err := c.Get(key)
	if err == nil {
		c.shards.Add(key, shard)
	}
	return shard, err
}

func (c *call) sendNotStored(page []byte) error {
	c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	c.w.WriteHeader(http.StatusNotFound)
	_, err := c.w.Write(page)
	return err
}

func (c *call) sendCopy(served replay.Copy, file *snapshot.File) error {
	c.setHeaders(served.Headers(c.origin(), file))
	version := replay.Version(file)
	// If-Match comes first in HTTP. Without one, a browser's usual question needs no body loaded.
	if c.r.Header.Get("If-Match") == "" && c.notModified(version) {
		return nil
	}
	// A page too large to rewrite would lead out of the copy, so it is only offered for saving.
	tooLarge := replay.Rewritten(file) && file.Body.Length > c.settings.Limits.MaxScan
	var body blob.Blob
	var err error
	if replay.Rewritten(file) && !tooLarge {
		body, err = c.rewritten(served, file, version)
	} else {
		body, err = c.extent(file.Body)
	}
	if err != nil {
		return err
	}
	header := c.w.Header()
	header.Set("ETag", `"`+version+`"`)
	if tooLarge {
		header.Set("Content-Disposition", "attachment")
	}
	return c.sendContent(file, body)
}

// rewritten gives a body with its URLs in the copy, and sets its Refresh header.
func (c *call) rewritten(served replay.Copy, file *snapshot.File, version string) (blob.Blob, error) {
	const lengthBytes = 4
	// What is cached is the header's length, the header and the body.
	made, err := c.cached("copy "+string(served)+" "+version+" "+file.URL, func() ([]byte, error) {
		if file.Body.Length > frontBytes && c.env.ShortOfTime {
			return nil, errNeedsTime
		}
		stored, err := c.extent(file.Body)
		if err != nil {
			return nil, err
		}
		result := served.Rewrite(file, blob.Take(stored))
		length := binary.BigEndian.AppendUint32(nil, uint32(len(result.Refresh)))
		return slices.Concat(length, []byte(result.Refresh), result.Body), nil
	})
	if err != nil {
		return nil, err
	}
	start := lengthBytes + int(binary.BigEndian.Uint32(made.Slice(0, lengthBytes).Bytes()))
	if start > lengthBytes {
		c.w.Header().Set("Refresh", string(made.Slice(lengthBytes, start).Bytes()))
	}
	return made.Slice(start, made.Len()), nil
}

// sendContent lets net/http settle conditions and ranges, as if for a HEAD request, and then sends
// the part that it chose without copying it.
func (c *call) sendContent(file *snapshot.File, body blob.Blob) error {
	head := *c.r
	head.Method = http.MethodHead
	if strings.Contains(head.Header.Get("Range"), ",") {
		head.Header = head.Header.Clone()
		head.Header.Del("Range")
	}
	content := io.NewSectionReader(nil, 0, int64(body.Len()))
	verdict := &statusRecorder{header: http.Header{"Etag": c.w.Header()["Etag"], "Content-Type": {replay.ContentType(file)}}}
	http.ServeContent(verdict, &head, "", file.FetchedAt, content)
	switch verdict.status {
	case http.StatusPreconditionFailed:
		return problem(verdict.status, "The copied file is not the version that the request asks for.")
	case http.StatusRequestedRangeNotSatisfiable:
		refusal := problem(verdict.status, "The range is not within the file's "+strconv.Itoa(body.Len())+" bytes.")
		refusal.Title = http.StatusText(verdict.status)
		c.w.Header().Set("Content-Range", "bytes */"+strconv.Itoa(body.Len()))
		return c.writeJSON(verdict.status, "application/problem+json", refusal)
	}
	maps.Copy(c.w.Header(), verdict.header)
	c.w.WriteHeader(verdict.status)
	if verdict.status == http.StatusNotModified || c.r.Method == http.MethodHead {
		return nil
	}
	from, _ := content.Seek(0, io.SeekCurrent)
	length, _ := strconv.Atoi(verdict.header.Get("Content-Length"))
	return c.send(body.Slice(int(from), int(from)+length))
}

// statusRecorder keeps the status and headers of an answer, and drops its body.
type statusRecorder struct {
	status int
	header http.Header
}

func (r *statusRecorder) Header() http.Header            { return r.header }
func (r *statusRecorder) WriteHeader(status int)         { r.status = status }
func (r *statusRecorder) Write(data []byte) (int, error) { return len(data), nil }
