// Package sheet writes CSV that a spreadsheet opens with every cell as the text that was given.
package sheet

import (
	"bufio"
	"io"
	"strings"
	"unicode"
)

// ContentType is the media type of what a Writer writes.
const ContentType = "text/csv; charset=utf-8"

// Writer writes the rows of one sheet.
//
// It does not use encoding/csv, which cannot be told to quote a semicolon or a tab. Spreadsheets
// in many locales split there, and what follows the split could start a formula.
type Writer struct {
	out *bufio.Writer
}

// NewWriter starts a sheet with a byte order mark, without which Excel does not read UTF-8.
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("\uFEFF")
	return &Writer{out}
}

// Row writes one row. A cell that would run as a formula gets an apostrophe before it.
// Flush reports any error.
func (w *Writer) Row(cells ...string) {
	row := w.out.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			row = append(row, ',')
		}
		if startsFormula(cell) {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, ",;\t\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		row = append(row, cell...)
	}
	_, _ = w.out.Write(append(row, "\r\n"...))
}

// Flush ends the sheet and returns the first error met in writing it.
func (w *Writer) Flush() error { return w.out.Flush() }

func startsFormula(cell string) bool {
	// Spreadsheets skip leading blanks, and East Asian editions take the full-width signs too.
	for _, r := range cell {
		if r == '\t' || r == '\r' || !unicode.IsSpace(r) {
			return strings.ContainsRune("=+-@\t\r＝＋－＠", r)
		}
	}
	return false
}
