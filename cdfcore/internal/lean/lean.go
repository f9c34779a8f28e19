// Package lean makes large values in little more memory than they take. A buffer that doubles needs three times that.
package lean

import (
	"bytes"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Buffer gathers what is written to it, in pieces.
type Buffer struct {
	// Limit, unless zero, is how much is kept. Size counts the rest too.
	Limit, Size int
	pieces      [][]byte
}

// Write never fails.
func (b *Buffer) Write(piece []byte) (int, error) {
	if b.Size += len(piece); b.Limit == 0 || b.Size <= b.Limit {
		b.pieces = append(b.pieces, bytes.Clone(piece))
	}
	return len(piece), nil
}

// Bytes joins the pieces.
func (b *Buffer) Bytes() []byte { return slices.Concat(b.pieces...) }

var format = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// WriteJSON streams what encoding/json would write, but for its escapes of HTML, which are six bytes for one.
func WriteJSON(w io.Writer, value any) error { return json.MarshalWrite(w, value, format) }

// ReadJSON reads what WriteJSON or encoding/json wrote, a piece at a time.
func ReadJSON(r io.Reader, into any) error { return json.UnmarshalRead(r, into) }

// Marshal gathers what WriteJSON writes. A large value is measured and then written again, so that it is held only once.
func Marshal(value any) ([]byte, error) {
	text := Buffer{Limit: 1 << 20}
	if err := WriteJSON(&text, value); err != nil || text.Size <= text.Limit {
		return text.Bytes(), err
	}
	exact := bytes.NewBuffer(make([]byte, 0, text.Size))
	// Given the buffer itself, the encoder would make it grow.
	err := WriteJSON(struct{ io.Writer }{exact}, value)
	return exact.Bytes(), err
}
