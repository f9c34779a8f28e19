package search

import (
	"iter"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// A page's text is kept as passages: a section, or a part of a long one. The index lists the passages
// that have a word, and their text settles phrases and gives snippets.
//
// A passage is lines that each start with a kind, and ends with passageEnd.
const (
	lineAnchor = '#'
	// lineSection repeats the heading of a section that began in an earlier passage.
	lineSection = '^'
	lineTitle   = 'T'
	// lineName is the last part of the page's address.
	lineName    = 'N'
	lineHeading = 'H'
	lineTerm    = 'D'
	lineText    = ' '
	lineLinks   = 'L'

	passageEnd = "\x1e"
	// passageBytes is the length after which a passage ends with its block.
	passageBytes = 2000
	// lineBytes is the length at which one block is cut, so that no search has to read megabytes for a snippet.
	lineBytes = 64 << 10
	// headingBytes is the length past which a heading is only text that somebody wanted large.
	headingBytes = 300
)

// passagesOf gives a page's passages, and its title. The first passage has the title and the name.
func passagesOf(address string, page pagetext.Page) (text, title string) {
	size := 256
	for _, block := range page.Blocks {
		size += len(block.Text) + len(block.Anchor) + 5
	}
	var out strings.Builder
	out.Grow(size + size/16)
	line := func(kind byte, text string) {
		if text != "" {
			out.WriteByte(kind)
			out.WriteString(text)
			out.WriteByte('\n')
		}
	}
	title = page.Title
	line(lineTitle, title)
	line(lineName, nameOf(address))
	anchor, section, start, headed := "", "", 0, false
	for block := range shortBlocks(page.Blocks) {
		kind := kindOf(block)
		opens := kind == lineHeading || kind == lineTerm
		if opens && !headed {
			// The first heading is the page's own, and a result for it opens at the top.
			if headed, opens = true, out.Len() > passageBytes/2 || kind == lineTerm; !opens && block.Heading == 1 {
				kind = lineTitle
			}
			if title == "" {
				title = block.Text
			}
		}
		if opens || out.Len()-start > passageBytes {
			out.WriteString(passageEnd)
			start = out.Len()
			if opens && block.Anchor != "" {
				anchor = withoutControls(block.Anchor)
			}
			line(lineAnchor, anchor)
			if opens {
				section = block.Text
			} else {
				line(lineSection, section)
			}
		}
		line(kind, block.Text)
	}
	out.WriteString(passageEnd)
	return out.String(), strings.Clone(strings.ToValidUTF8(title[:min(len(title), headingBytes)], ""))
}

func shortBlocks(blocks []pagetext.Block) iter.Seq[pagetext.Block] {
	return func(yield func(pagetext.Block) bool) {
		for _, block := range blocks {
			for rest := block.Text; rest != ""; rest = rest[len(block.Text):] {
				if block.Text = rest[:lineEnd(rest)]; !yield(block) {
					return
				}
			}
		}
	}
}

func lineEnd(text string) int {
	if len(text) <= lineBytes {
		return len(text)
	}
	if space := strings.LastIndexByte(text[:lineBytes], ' '); space > lineBytes/2 {
		return space + 1
	}
	end := lineBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

func kindOf(block pagetext.Block) byte {
	switch {
	case block.Heading == pagetext.Term:
		return lineTerm
	case block.Heading > 0 && len(block.Text) <= headingBytes:
		return lineHeading
	case block.Linked:
		return lineLinks
	}
	return lineText
}

func nameOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return withoutControls(path.Base(strings.TrimSuffix(strings.TrimSuffix(parsed.Path, path.Ext(parsed.Path)), "/index")))
}

func withoutControls(text string) string {
	return strings.Map(func(c rune) rune { return max(c, ' ') }, text)
}

// linesOf yields each line's kind and text.
func linesOf(passage string) iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		for line := range strings.Lines(passage) {
			if len(line) > 1 && !yield(line[0], line[1:len(line)-1]) {
				return
			}
		}
	}
}

// place is where a word stands in a passage, or how often if that is in its text. It takes three bits of a posting.
type place uint8

const (
	inLinks place = iota
	once
	twice
	thrice
	often
	inTerm
	inHeading
	inTitle
	placeBits = 3
)

func placeOf(kind byte) (p place, indexed bool) {
	switch kind {
	case lineText:
		return once, true
	case lineLinks:
		return inLinks, true
	case lineTerm:
		return inTerm, true
	case lineHeading:
		return inHeading, true
	case lineTitle, lineName:
		return inTitle, true
	}
	return 0, false
}
