// Package coding undoes a body's Content-Encoding, as Chromium does.
package coding

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Accepted is the Accept-Encoding for what Reader decodes.
const Accepted = "gzip, deflate, br, zstd"

// maxLayers bounds the decoders that one header can make a reader hold.
const maxLayers = 4

type opener func(*bufio.Reader) (io.Reader, error)

var openers = map[string]opener{
	"gzip": openGzip, "x-gzip": openGzip, "deflate": openDeflate, "zstd": openZstd,
	"br": func(packed *bufio.Reader) (io.Reader, error) { return brotli.NewReader(packed), nil },
}

// Encoded reports whether Reader would change a body with that Content-Encoding. A header that
// names anything else, such as "none" or "utf-8", is a server's mistake, and browsers pass it over.
func Encoded(contentEncoding string) bool { return len(layers(contentEncoding)) > 0 }

func layers(contentEncoding string) (names []string) {
	for name := range strings.SplitSeq(strings.ToLower(contentEncoding), ",") {
		if name = strings.TrimSpace(name); openers[name] == nil {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// Reader decodes a body. One that is cut short gives io.ErrUnexpectedEOF, and the body's own errors
// pass through. The caller bounds how much is read.
func Reader(body io.Reader, contentEncoding string) (io.Reader, error) {
	names := layers(contentEncoding)
	if len(names) > maxLayers {
		return nil, fmt.Errorf("it is compressed more than %d times over", maxLayers)
	}
	for _, name := range slices.Backward(names) {
		body = &layer{name: name, packed: source{Reader: body}}
	}
	return body, nil
}

// source remembers its error, to tell a broken connection from broken data.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (n int, err error) {
	n, s.err = s.Reader.Read(p)
	return n, s.err
}

type layer struct {
	name    string
	packed  source
	decoded io.Reader
}

func (l *layer) Read(p []byte) (n int, err error) {
	if l.decoded == nil {
		packed := bufio.NewReaderSize(&l.packed, 16<<10)
		if _, err := packed.Peek(1); err != nil {
			return 0, err
		}
		if l.decoded, err = openers[l.name](packed); err != nil {
			l.decoded = strings.NewReader("")
			return 0, l.explain(err)
		}
	}
	n, err = l.decoded.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, l.explain(err)
}

func (l *layer) explain(err error) error {
	switch {
	case l.packed.err != nil && !errors.Is(l.packed.err, io.EOF):
		return l.packed.err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("its %s data is damaged", l.name)
}

// members reads gzip members for as long as they follow each other. Some servers add a comment or
// a line break after the last.
type members struct {
	*gzip.Reader
	packed *bufio.Reader
}

func openGzip(packed *bufio.Reader) (io.Reader, error) {
	member, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return members{member, packed}, nil
}

func (m members) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if magic, _ := m.packed.Peek(2); string(magic) != "\x1f\x8b" {
		return n, io.EOF
	}
	err = m.Reset(m.packed)
	m.Multistream(false)
	return n, err
}

// openDeflate takes the bare stream too, which some servers send under that name.
func openDeflate(packed *bufio.Reader) (io.Reader, error) {
	if head, _ := packed.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
		return zlib.NewReader(packed)
	}
	return flate.NewReader(packed), nil
}

func openZstd(packed *bufio.Reader) (io.Reader, error) {
	// The window is RFC 9659's. With a concurrency of one, no goroutine is left to close.
	return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
}
