package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

const brokenCommentOpen = "<--"

// trivia reads whatever is at the current offset, which is neither a tag nor white space.
func (p *parser) trivia() {
	start, rest := p.at, p.text[p.at:]
	kind := LooseText
	switch {
	case strings.HasPrefix(rest, commentOpen):
		kind = Comment
		var closed bool
		if p.at, closed = sectionEnd(p.text, start); !closed {
			p.cutShort(Span{start, start + len(commentOpen)}, "a comment")
		} else if strings.Contains(p.text[start+len(commentOpen):p.at], commentOpen) {
			p.report(CommentRunsOn, Span{start, start + len(commentOpen)}, "")
		}
	case strings.HasPrefix(rest, brokenCommentOpen):
		kind = Comment
		p.brokenComment()
	case strings.HasPrefix(rest, "<?"):
		kind = Instruction
		p.instruction()
	case startsDoctype(rest):
		kind = Doctype
		p.doctype()
	default:
		p.looseText()
	}
	p.spend(triviaParts, start)
	p.tree.Trivia = append(p.tree.Trivia, Trivia{Span{start, p.at}, kind})
}

func startsDoctype(text string) bool { return strings.HasPrefix(text, "<!") && nameAt(text, 2) != "" }

func (p *parser) brokenComment() {
	opener := Span{p.at, p.at + len(brokenCommentOpen)}
	length := strings.Index(p.text[opener.End:], commentClose)
	if length < 0 {
		p.at = len(p.text)
		p.cutShort(opener, "a comment")
		return
	}
	p.at = opener.End + length + len(commentClose)
	p.report(BrokenComment, opener, "", Insert(opener.Start+1, "!"))
}

// instruction ends at "?>" or, since authors forget the question mark, at the first ">" before another tag.
func (p *parser) instruction() {
	start := p.at
	limit := findByte(p.text, start+1, '<')
	if length := strings.Index(p.text[start:limit], "?>"); length > 0 {
		p.at = start + length + len("?>")
	} else if p.at = findByte(p.text[:limit], start, '>') + 1; p.at > limit {
		p.at = trimEnd(p.text, start, limit)
		p.report(UnclosedTag, Span{start, start + 2}, "<?", Insert(p.at, "?>"))
	}
	if name := nameAt(p.text, start+2); p.tree.Declaration == nil && vocabulary.SameName(name, "XML") {
		// Its attributes are read by a parser of their own, whose complaints about "?>" are dropped.
		body := strings.TrimRight(p.text[:p.at], "?>")
		inner := parser{tree: &Tree{Text: body}, text: body}
		p.tree.Declaration = inner.startTag(start+2, name)
		p.tree.Declaration.Span = Span{start, p.at}
	}
}

// doctype skips the declaration and its internal subset. Nothing in it is ever fetched or expanded.
func (p *parser) doctype() {
	start := p.at
	limit := findByte(p.text, start+1, '<')
	end := findByte(p.text[:limit], start, '>')
	if subset := findByte(p.text[:end], start, '['); subset < end {
		limit = len(p.text)
		end = findByte(p.text, findByte(p.text, subset, ']'), '>')
	}
	if p.at = end + 1; end < limit {
		return
	}
	if p.at = trimEnd(p.text, start, limit); limit == len(p.text) {
		p.cutShort(Span{start, start + 2}, "the DOCTYPE")
		return
	}
	p.report(UnclosedTag, Span{start, start + 2}, "DOCTYPE", Insert(p.at, ">"))
}

func (p *parser) looseText() {
	text, start := p.text, p.at
	at := start
	for ; at < len(text); at = findByte(text, at, '<') {
		rest := text[at:]
		if name, _ := tagAt(text, at); rest[0] == '<' && (name != "" || startsDoctype(rest) || strings.HasPrefix(rest, "<?") ||
			strings.HasPrefix(rest, commentOpen) || strings.HasPrefix(rest, brokenCommentOpen)) {
			break
		}
		end, closed := sectionEnd(text, at)
		if !closed {
			p.cutShort(Span{at, at + len(cdataOpen)}, "a CDATA section")
		}
		at = max(end, at+1)
	}
	p.at = trimEnd(text, start, at)
	span := Span{start, p.at}
	parent := p.innermost()
	mayHoldText := parent != nil && (parent.Def == nil || parent.Def.Dialect == vocabulary.Tolerated)
	if mayHoldText || skip(text[:p.at], start, spaceByte|controlByte) == p.at {
		p.decode(span, false)
	} else {
		p.report(StrayText, span, p.tree.Slice(span))
	}
}
