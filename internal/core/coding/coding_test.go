package coding_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/channelbar/channelbar/internal/core/coding"
)

func pack(name, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch name {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "flate":
		w, _ = flate.NewWriter(&out, 6)
	case "br":
		w = brotli.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func decode(body, header string) (string, error) {
	reader, err := coding.Reader(strings.NewReader(body), header)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

func TestBodiesAsServersEncodeThem(t *testing.T) {
	var text string
	for n := range 300 {
		text += fmt.Sprintf("<p>High water at %d.", n*n)
	}
	for _, c := range []struct{ header, body string }{
		{"gzip", pack("gzip", text)},
		{"X-GZip", pack("gzip", text) + "\n<!-- cached -->"},
		{"gzip", pack("gzip", text[:99]) + pack("gzip", text[99:])},
		{"gzip, gzip", pack("gzip", pack("gzip", text))},
		{"br,gzip", pack("gzip", pack("br", text))},
		{"deflate", pack("zlib", text)},
		{"deflate", pack("flate", text)},
		{"br", pack("br", text)},
		{"zstd", pack("zstd", text)},
		{"UTF-8", text},
		{"", text},
	} {
		if got, err := decode(c.body, c.header); got != text || err != nil {
			t.Errorf("%q: got %d of %d bytes, and %v", c.header, len(got), len(text), err)
		}
		if _, err := decode(c.body[:len(c.body)*2/3], c.header); coding.Encoded(c.header) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q, cut short: got %v", c.header, err)
		}
		if got, err := decode("", c.header); got != "" || err != nil {
			t.Errorf("%q, empty: got %q and %v", c.header, got, err)
		}
	}
	if _, err := decode(text, "gzip"); err == nil || err.Error() != "its gzip data is damaged" {
		t.Errorf("plain text called gzip: got %v", err)
	}
}
