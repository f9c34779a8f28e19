// Package xmlwrite streams well-formed, indented XML.
package xmlwrite

import (
	"bufio"
	"bytes"
	"io"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Writer writes a document. Attributes are pairs of name and value; empty ones are left out.
type Writer struct {
	out  *bufio.Writer
	open []string
}

// To starts a UTF-8 document.
func To(out io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 32<<10)}
	w.add(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	return w
}

// Bytes gathers what is streamed.
func Bytes(stream func(io.Writer) error) []byte {
	var file bytes.Buffer
	_ = stream(&file) // A buffer takes everything.
	return file.Bytes()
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
		w.add(">")
		syntax.WriteEscaped(w.out, text)
		w.add("</", name, ">\n")
	}
}

// End closes what is open, and reports the first error in writing.
func (w *Writer) End() error {
	for len(w.open) > 0 {
		w.Close()
	}
	return w.out.Flush()
}

func (w *Writer) tag(name string, attrs []string) {
	w.indent()
	w.add("<", name)
	for i := 0; i < len(attrs); i += 2 {
		if attrs[i+1] != "" {
			w.add(" ", attrs[i], `="`)
			syntax.WriteEscaped(w.out, attrs[i+1])
			w.add(`"`)
		}
	}
}

func (w *Writer) indent() {
	for range w.open {
		w.add("  ")
	}
}

func (w *Writer) add(parts ...string) {
	for _, part := range parts {
		_, _ = w.out.WriteString(part) // End reports it.
	}
}
