package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// hasEndTag looks ahead. The first call pairs up all the file's tags by name, so the cost stays linear.
func (p *parser) hasEndTag(e *Element) bool {
	if p.ended == nil {
		p.pairTags()
	}
	return p.ended[e.Start/shortestTag]
}

func (p *parser) pairTags() {
	text := p.text
	p.ended = make([]bool, len(text)/shortestTag+1)
	var waiting openTags
	for at := findByte(text, 0, '<'); at < len(text); {
		// A tag that is never closed will be an element and a fault.
		if (waiting.count+len(waiting.unknown))*(elementParts+faultParts) > p.maxParts {
			p.spend(p.maxParts, p.at)
			return
		}
		name, isEnd := tagAt(text, at)
		if name == "" {
			end, _ := sectionEnd(text, at)
			at = findByte(text, max(end, at+1), '<')
			continue
		}
		next := findByte(text, at+1, '<')
		switch starts := waiting.named(name); {
		case isEnd && len(*starts) > 0:
			last := len(*starts) - 1
			p.ended[(*starts)[last]/shortestTag], *starts = true, (*starts)[:last]
			waiting.count--
		case !isEnd && (!closesItself(text[at:next]) || vocabulary.SameName(name, "ITEM") && itemGoesOn(text, next)):
			*starts = append(*starts, at)
			waiting.count++
		}
		at = next
	}
}

// shortestTag is "<A", so no two tags share an offset divided by it.
const shortestTag = 2

// openTags has the offsets of the start tags that still await an end tag.
type openTags struct {
	known   [64][]int
	unknown map[string]*[]int
	count   int
}

func (t *openTags) named(name string) *[]int {
	if def := vocabulary.Lookup(name); def != nil {
		return &t.known[def.Index]
	}
	name = strings.ToUpper(name)
	if t.unknown == nil {
		t.unknown = map[string]*[]int{}
	}
	if t.unknown[name] == nil {
		t.unknown[name] = new([]int)
	}
	return t.unknown[name]
}

// closesItself reports whether the tag that starts the text ends in "/>".
func closesItself(text string) bool {
	if !strings.Contains(text, "/") {
		return false
	}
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
