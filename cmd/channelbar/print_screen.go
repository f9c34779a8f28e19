package main

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/channelbar/channelbar/cdfcore/lint"
)

// screened is standard output for a text that somebody else wrote. A terminal is shown signs for the
// characters that it would obey; a file or a pipe gets the bytes as they are.
func screened(out io.Writer) io.Writer {
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return out
	}
	return &screen{out: out}
}

type screen struct {
	out io.Writer
	// held is the start of a character, or a carriage return, that the last write ended in.
	held []byte
}

func (s *screen) Write(data []byte) (int, error) {
	text := append(s.held, data...)
	end := len(text)
	for start := end - 1; start >= max(0, len(text)-utf8.UTFMax); start-- {
		if utf8.RuneStart(text[start]) {
			if !utf8.FullRune(text[start:]) || text[start] == '\r' {
				end = start
			}
			break
		}
	}
	s.held = text[end:]
	_, err := io.WriteString(s.out, printableLines(string(text[:end])))
	return len(data), err
}

// printableLines is lint.Printable for a text that keeps its lines and tabs.
func printableLines(text string) string {
	var shown strings.Builder
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		end := strings.IndexAny(text, "\t\n")
		if end < 0 {
			return shown.String() + lint.Printable(text)
		}
		shown.WriteString(lint.Printable(text[:end]) + text[end:end+1])
		text = text[end+1:]
	}
	return shown.String()
}
