package web

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/core/coding"
	"github.com/channelbar/channelbar/internal/driver"
)

// leastProgress keeps a server that drips a byte at a time from holding a request for ever.
const leastProgress = 512

var mayBeText = regexp.MustCompile(`(?i)^$|^text/|xml|json|script`)

// flow reports each time that a body has moved on.
type flow struct {
	body     io.Reader
	progress func()
	since    int
}

func (f *flow) Read(p []byte) (int, error) {
	n, err := f.body.Read(p)
	if f.since += n; f.since >= leastProgress {
		f.since = 0
		f.progress()
	}
	return n, err
}

func (c *Client) readBody(outcome *driver.Outcome, answer *http.Response, fetch crawl.Fetch, progress func()) error {
	if c.options.TextOnly && fetch.MayHold && !mayBeText.MatchString(answer.Header.Get("Content-Type")) {
		return nil
	}
	encoding := strings.Join(answer.Header.Values("Content-Encoding"), ",")
	expected, limit := max(0, answer.ContentLength), int64(fetch.MaxBytes)
	if coding.Encoded(encoding) {
		const usualRatio = 6
		expected = min(expected*usualRatio, limit)
	} else if expected > limit {
		return driver.ErrTooLarge
	}
	// Packed data that yields nothing must end too.
	packed := io.LimitReader(answer.Body, 2*limit+1<<10)
	decoded, err := coding.Reader(&flow{body: packed, progress: progress}, encoding)
	if err != nil {
		return err
	}
	inMemory := limit
	if fetch.MayHold && c.options.SpoolFrom > 0 {
		inMemory = min(limit, int64(c.options.SpoolFrom))
	}
	var body bytes.Buffer
	body.Grow(int(min(expected, inMemory)) + bytes.MinRead)
	switch size, err := body.ReadFrom(io.LimitReader(decoded, inMemory+1)); {
	case err != nil:
		return err
	case size > limit:
		return driver.ErrTooLarge
	case size > inMemory:
		return c.spool(outcome, io.MultiReader(&body, decoded), limit)
	}
	outcome.Result.Body = body.Bytes()
	// A decoder may stop short of the body's end, which the connection must see to be kept.
	_, _ = answer.Body.Read(make([]byte, 1))
	return nil
}

func (c *Client) spool(outcome *driver.Outcome, body io.Reader, limit int64) error {
	file, err := os.CreateTemp(c.options.SpoolDir, "download-")
	if err != nil {
		return err
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(body, limit+1))
	if size > limit {
		err = driver.ErrTooLarge
	}
	if err = errors.Join(file.Close(), err); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	hash.Sum(outcome.Result.SHA256[:0])
	outcome.Body = &spooled{path: file.Name(), size: int(size)}
	return nil
}

// spooled is a body in a file. A store that takes an io.WriterTo never has it in memory.
type spooled struct {
	path string
	size int
}

func (s *spooled) Len() int { return s.size }
func (s *spooled) Release() { _ = os.Remove(s.path) }

func (s *spooled) WriteTo(w io.Writer) (int64, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(w, file)
}

func (s *spooled) Bytes() []byte {
	data, _ := os.ReadFile(s.path)
	return data
}

func (s *spooled) AppendTo(buffer []byte) []byte { return append(buffer, s.Bytes()...) }
func (s *spooled) Slice(from, to int) blob.Blob  { return blob.Bytes(s.Bytes()[from:to]) }

func (s *spooled) Narrow(from, to int) blob.Blob {
	defer s.Release()
	return s.Slice(from, to)
}
