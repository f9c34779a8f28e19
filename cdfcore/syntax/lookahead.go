package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/vocabulary"
)

// hasEndTag looks ahead. The first call pairs up all the file's tags by name, so the cost stays linear.
func (p *parser) hasEndTag(e *Element) bool {
	if p.ended == nil {
		p.ended = pairTags(p.text)
	}
	return p.ended[e.Start]
}

func pairTags(text string) map[int]bool {
	ended := map[int]bool{}
	waiting := map[string][]int{}
	for at := findByte(text, 0, '<'); at < len(text); {
		end, _ := sectionEnd(text, at)
		next := findByte(text, max(end, at+1), '<')
		name, isEnd := tagAt(text, at)
		name = strings.ToUpper(name)
		starts := waiting[name]
		switch {
		case name == "":
		case isEnd && len(starts) > 0:
			ended[starts[len(starts)-1]] = true
			waiting[name] = starts[:len(starts)-1]
		case !isEnd && (!closesItself(text[at:next]) || name == "ITEM" && itemGoesOn(text, next)):
			waiting[name] = append(starts, at)
		}
		at = next
	}
	return ended
}

// closesItself reports whether the tag that starts the text ends in "/>".
func closesItself(text string) bool {
	for at := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '"', '\'':
			if closer := findByte(text, at+1, c); closer < len(text) {
				at = closer
			}
		case '>':
			return text[trimEnd(text, 0, at)-1] == '/'
		}
	}
	return false
}

// itemGoesOn reports whether a self-closed ITEM is followed by parts of its own, and then by its end tag.
func itemGoesOn(text string, at int) bool {
	hasParts := false
	for at = findByte(text, at, '<'); at < len(text); at = findByte(text, at, '<') {
		name, isEnd := tagAt(text, at)
		if isItem := vocabulary.SameName(name, "ITEM"); isItem || vocabulary.SameName(name, "CHANNEL") {
			return isItem && isEnd && hasParts
		}
		if isEnd && name != "" && !hasParts {
			return false
		}
		end, _ := sectionEnd(text, at)
		hasParts, at = hasParts || name != "", max(end, at+1)
	}
	return false
}
