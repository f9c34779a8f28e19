package syntax

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWideScansAgreeWithPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"a", "word", "a longer run", " ", " ", "\n", "\t", "\r", "&", "<", "\x01", "é", "!", "=", "\n\n\n\n\n\n\n\n\n"}
	for range 20_000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, want := findMarkup(text, 0), find(text, 0, markupByte); got != want {
			t.Fatalf("markup in %q is at %d, not %d", text, want, got)
		}
		locator := NewLocator(text)
		for range 4 {
			offset := random.IntN(len(text) + 1)
			if offset < len(text) && (text[offset] == '\n' || !utf8.RuneStart(text[offset])) {
				continue
			}
			lines := strings.Split(UnifyLineEnds(text[:offset]), "\n")
			if line, column := locator.Position(offset); line != len(lines) || column != 1+utf8.RuneCountInString(lines[line-1]) {
				t.Fatalf("offset %d of %q is not at %d:%d", offset, text, line, column)
			}
		}
		if got, want := Collapse(text), strings.Join(strings.Fields(text), " "); got != want {
			t.Fatalf("%q collapses to %q, not %q", text, want, got)
		}
	}
}
