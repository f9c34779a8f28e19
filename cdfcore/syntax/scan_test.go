package syntax

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWideScansAgreeWithPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"a", "word", "a longer run", " ", " ", "\n", "\t", "\r", "&", "<", "\x01", "é", "!", "="}
	for range 20_000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, want := findMarkup(text, 0), find(text, 0, markupByte); got != want {
			t.Fatalf("markup in %q is at %d, not %d", text, want, got)
		}
		if got, want := Collapse(text), strings.Join(strings.Fields(text), " "); got != want {
			t.Fatalf("%q collapses to %q, not %q", text, want, got)
		}
	}
}
