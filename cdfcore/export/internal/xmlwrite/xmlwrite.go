// Package xmlwrite appends well-formed, indented XML to a buffer.
package xmlwrite

import "github.com/channelbar/channelbar/cdfcore/syntax"

// Writer holds a document. Attributes are pairs of name and value; empty ones are left out.
type Writer struct {
	out  []byte
	open []string
}

// New starts a UTF-8 document that is expected to grow to about size bytes.
func New(size int) *Writer {
	return &Writer{out: append(make([]byte, 0, size+1024), `<?xml version="1.0" encoding="UTF-8"?>`+"\n"...)}
}

// Open starts an element that holds others.
func (w *Writer) Open(name string, attrs ...string) {
	w.tag(name, attrs)
	w.add(">\n")
	w.open = append(w.open, name)
}

// Close ends the innermost open element.
func (w *Writer) Close() {
	name := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	w.indent()
	w.add("</", name, ">\n")
}

// Empty writes an element that has only attributes.
func (w *Writer) Empty(name string, attrs ...string) {
	w.tag(name, attrs)
	w.add("/>\n")
}

// Text writes an element that holds text, unless the text is empty.
func (w *Writer) Text(name, text string) {
	if text != "" {
		w.tag(name, nil)
		w.add(">", syntax.Escape(text), "</", name, ">\n")
	}
}

// Finish closes what is open and returns the document.
func (w *Writer) Finish() []byte {
	for len(w.open) > 0 {
		w.Close()
	}
	return w.out
}

func (w *Writer) tag(name string, attrs []string) {
	w.indent()
	w.add("<", name)
	for i := 0; i < len(attrs); i += 2 {
		if attrs[i+1] != "" {
			w.add(" ", attrs[i], `="`, syntax.Escape(attrs[i+1]), `"`)
		}
	}
}

func (w *Writer) indent() {
	for range w.open {
		w.out = append(w.out, "  "...)
	}
}

func (w *Writer) add(parts ...string) {
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
}
