package syntax

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// Locator turns offsets into lines and columns. Asked in rising order, it reads the text once.
type Locator struct {
	text string
	// starts has the offset of each line as far as the text has been read.
	starts []int
	read   int
	// The last answer, from which a later offset on the same line is counted.
	offset, line, column int
}

// NewLocator makes a Locator for the text.
func NewLocator(text string) *Locator { return &Locator{text: text, starts: []int{0}} }

// Position is the line and column of an offset, both counted from 1, the column in characters.
func (l *Locator) Position(offset int) (line, column int) {
	l.readTo(offset)
	// The next place asked for is usually on this line or one of the next few.
	const near = 8
	if line = l.line; line == 0 || offset < l.starts[line-1] || line+near < len(l.starts) && offset >= l.starts[line+near] {
		line = sort.SearchInts(l.starts, offset+1)
	}
	for line < len(l.starts) && l.starts[line] <= offset {
		line++
	}
	if line != l.line || offset < l.offset {
		l.offset, l.line, l.column = l.starts[line-1], line, 1
	}
	l.column += utf8.RuneCountInString(l.text[l.offset:offset])
	l.offset = offset
	return line, l.column
}

// Line is the line that holds the offset, without its ending.
func (l *Locator) Line(offset int) Span {
	line, _ := l.Position(offset)
	if length := strings.IndexAny(l.text[offset:], "\r\n"); length >= 0 {
		return Span{l.starts[line-1], offset + length}
	}
	return Span{l.starts[line-1], len(l.text)}
}

func (l *Locator) readTo(offset int) {
	text, at := l.text, l.read
	for at < offset {
		if at = findBelowSpace(text[:offset], at); at == offset {
			break
		}
		if at++; text[at-1] == '\n' || text[at-1] == '\r' && !strings.HasPrefix(text[at:], "\n") {
			l.starts = append(l.starts, at)
		}
	}
	l.read = at
}
