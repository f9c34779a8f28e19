package feed

import (
	"errors"
	"strings"
)

// maxGrowth bounds what escaping adds to a feed's plain texts: a run of "&" grows fivefold.
const maxGrowth = 2 << 20

var errGrowth = errors.New("has plain text that grows by more than 2 MiB as HTML, which is the limit")

var escapeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", "\n", "<br>")

// escaper turns one feed's plain texts into HTML.
type escaper struct{ growth int }

// paragraphs is empty once the texts have grown too much.
func (e *escaper) paragraphs(text string) string {
	text = strings.TrimSpace(text)
	if e.growth += 4*strings.Count(text, "&") + 3*(strings.Count(text, "<")+strings.Count(text, "\n")); e.growth > maxGrowth {
		return ""
	}
	return escapeText.Replace(text)
}
