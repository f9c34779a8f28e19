package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/pile"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

type parser struct {
	tree *Tree
	text string
	at   int

	open []openElement
	// children holds the children of all open elements, the innermost one's last.
	children []*Element
	problems pile.Pile[Problem]
	// tagProblems wait until the end of the start tag that is being read.
	tagProblems []Problem
	inTag       bool
	// ended marks the start tags that have an end tag. Only a faulty file needs it.
	ended           []bool
	parts, maxParts int
	stopped         bool

	elements slab[Element]
	attrs    slab[Attr]
	lists    slab[*Element]
	edits    slab[Edit]
}

type openElement struct {
	*Element
	firstChild int
}

// Parse reads any text. What it cannot take as written it takes as meant, and records as a Problem.
func Parse(text string) *Tree { return ParseWithin(text, MaxParts()) }

// ParseWithin is Parse with another bound than MaxParts.
func ParseWithin(text string, maxParts int) *Tree {
	p := parser{tree: &Tree{Text: text}, text: text, maxParts: maxParts}
	for !p.stopped {
		if p.at = skip(text, p.at, spaceByte); p.at == len(text) {
			break
		}
		switch name, isEnd := tagAt(text, p.at); {
		case text[p.at] != '<' || name == "":
			p.trivia()
		case isEnd:
			p.closeNamed(name, p.endTag(p.at, name))
		default:
			p.openElement(name)
		}
	}
	p.finish()
	return p.tree
}

func (p *parser) innermost() *Element {
	if len(p.open) == 0 {
		return nil
	}
	return p.open[len(p.open)-1].Element
}

func (p *parser) openElement(name string) {
	e := p.startTag(p.at+1, name)
	for parent := p.innermost(); parent != nil && !p.takes(parent, e); parent = p.innermost() {
		p.closeImplied()
	}
	if len(p.open) == 0 {
		p.reopenRoot(e)
	}
	// The deepest channel still needs room for its items, and they for their parts.
	if depth := len(p.open); depth >= MaxDepth && e.Name == "CHANNEL" || depth >= MaxDepth+8 {
		p.stop(TooDeep, e.NameSpan(), e.Name)
		return
	}
	if p.spend(elementParts+attrParts*len(e.Attrs), e.Start); e.Name == "ITEM" || e.Name == "CHANNEL" {
		p.spend(nodeParts, e.Start)
	}
	if e.Parent = p.innermost(); e.Parent == nil && p.tree.Root == nil && e.Name == "CHANNEL" {
		p.tree.Root = e
	}
	if e.Closing == SelfClosed && e.Name == "ITEM" && itemGoesOn(p.text, e.End) {
		p.ignoreSlash(e)
	}
	p.children = append(p.children, e)
	switch {
	case e.Closing == SelfClosed:
	case e.Def != nil && e.Def.Content == vocabulary.Text:
		p.textContent(e)
	default:
		p.open = append(p.open, openElement{e, len(p.children)})
	}
}

// takes reports whether child belongs inside the open element, or shows that it should have been closed.
func (p *parser) takes(parent, child *Element) bool {
	switch {
	case parent.Def.Holds(child.Def) || parent.Name == "CHANNEL":
		return true
	case isEmpty(parent):
		return false
	case child.Def == nil && parent.Name == "ITEM":
		return true
	}
	return p.hasEndTag(parent)
}

func isEmpty(e *Element) bool { return e.Def != nil && e.Def.Content == vocabulary.Empty }

// reopenRoot handles <CHANNEL .../> followed by what can only be its children.
func (p *parser) reopenRoot(next *Element) {
	root := p.tree.Root
	if root == nil || root.Closing != SelfClosed || p.children[len(p.children)-1] != root || !root.Def.Holds(next.Def) {
		return
	}
	p.ignoreSlash(root)
	p.open = append(p.open, openElement{root, len(p.children)})
}

func (p *parser) ignoreSlash(e *Element) {
	slash := strings.LastIndexByte(p.text[:e.End], '/')
	p.report(SlashBeforeChildren, Span{slash, e.End}, e.Name, Replace(Span{slash, slash + 1}, ""))
	e.Closing = Implied
}

// openDepth is the place of the innermost open element of that name, or -1.
func (p *parser) openDepth(name string) int {
	depth := len(p.open) - 1
	for depth >= 0 && !vocabulary.SameName(p.open[depth].Name, name) {
		depth--
	}
	return depth
}

func (p *parser) closeNamed(name string, tag Span) {
	if depth := p.openDepth(name); depth >= 0 {
		for len(p.open) > depth+1 {
			p.closeImplied()
		}
		p.pop().endWith(tag)
		return
	}
	p.spend(triviaParts, tag.Start)
	p.tree.Trivia = append(p.tree.Trivia, Trivia{tag, LooseEndTag})
	// A spare </CHANNEL> may mean that a start tag is missing, so removing it would be a guess.
	if vocabulary.Lookup(name) == nil || vocabulary.SameName(name, "CHANNEL") {
		p.report(StrayEndTag, tag, strings.ToUpper(name))
	} else {
		p.report(StrayEndTag, tag, strings.ToUpper(name), p.tree.Remove(tag))
	}
}

func (e *Element) endWith(tag Span) { e.Inner.End, e.End, e.Closing = tag.Start, tag.End, EndTag }

func (p *parser) pop() *Element {
	last := p.open[len(p.open)-1]
	last.Children = p.lists.copyOf(p.children[last.firstChild:])
	p.open, p.children = p.open[:len(p.open)-1], p.children[:last.firstChild]
	return last.Element
}

// closeImplied ends the innermost element, which has no end tag, after its last child.
func (p *parser) closeImplied() {
	e := p.pop()
	if len(e.Children) == 0 && e != p.tree.Root {
		p.missingSlash(e)
		return
	}
	if len(e.Children) > 0 {
		e.End = e.Children[len(e.Children)-1].End
	}
	e.Inner.End = e.End
	// With subchannels there is no telling which of them lacks the end tag.
	p.missingEndTag(e, e.Name != "CHANNEL" || e.Child("CHANNEL") == nil)
}

func (p *parser) missingSlash(e *Element) {
	if p.text[e.End-1] == '>' {
		p.report(MissingSlash, e.NameSpan(), e.Name, Insert(e.End-1, "/"))
	} else {
		p.report(MissingSlash, e.NameSpan(), e.Name)
	}
}

func (p *parser) missingEndTag(e *Element, certain bool) {
	if !certain {
		p.report(MissingEndTag, e.NameSpan(), "This CHANNEL, or one inside it,")
		return
	}
	lead := ""
	if len(e.Children) > 0 && p.tree.lineLead(e.Children[0].Start) != "" {
		if lead = p.tree.lineLead(e.Start); e.Start == 0 {
			lead = p.tree.LineEnd()
		}
	}
	p.report(MissingEndTag, e.NameSpan(), e.Name, Insert(e.End, lead+"</"+p.tree.Slice(e.NameSpan())+">"))
}

// textContent reads up to the element's end tag, or to a CDF tag that shows it to be missing.
// Other markup, such as <b>, is taken as text.
func (p *parser) textContent(e *Element) {
	text, markup := p.text, findMarkup(p.text, p.at)
	var at int
	var name string
	var isEnd bool
	for at = findByte(text, markup, '<'); at < len(text); at = findByte(text, at, '<') {
		name, isEnd = tagAt(text, at)
		if vocabulary.SameName(name, e.Name) || name != "" && !vocabulary.SameName(name, "A") && vocabulary.Lookup(name) != nil {
			break
		}
		if isEnd && p.openDepth(name) >= 0 {
			break
		}
		// The draft's <Title VALUE="..."> has no text, so nothing after it can be part of any.
		if name != "" && e.Attr("VALUE") != nil {
			break
		}
		end, _ := sectionEnd(text, at)
		at = max(end, at+1)
	}
	own := at < len(text) && vocabulary.SameName(name, e.Name)
	switch {
	case own && isEnd:
		e.endWith(p.endTag(at, name))
	case own && p.isEndTagWithoutSlash(at, name):
		p.at = at + len(name) + len("<>")
		e.endWith(Span{at, p.at})
		p.report(EndTagWithoutSlash, Span{at, p.at}, e.Name, Insert(at+1, "/"))
	case len(e.Attrs) > 0 && skip(text, p.at, spaceByte) == at:
		p.missingSlash(e)
	default:
		p.at = trimEnd(text, p.at, at)
		e.Inner.End, e.End = p.at, p.at
		if at == len(text) {
			p.cutShort(e.NameSpan(), e.Name)
		}
		p.missingEndTag(e, true)
	}
	e.Text = p.decodeFrom(markup, e.Inner, false)
}

// isEndTagWithoutSlash tells a mistyped end tag from the start of a second element, which would have text.
func (p *parser) isEndTagWithoutSlash(at int, name string) bool {
	end := at + 1 + len(name)
	if end == len(p.text) || p.text[end] != '>' {
		return false
	}
	next := skip(p.text, end+1, spaceByte)
	nextName, isEnd := tagAt(p.text, next)
	return next == len(p.text) || p.text[next] == '<' && (!isEnd || !vocabulary.SameName(nextName, name))
}

func (p *parser) finish() {
	for len(p.open) > 0 {
		if e := p.innermost(); e.Name != "CHANNEL" && p.open[0].Element == p.tree.Root && !isEmpty(e) {
			p.cutShort(e.NameSpan(), e.Name)
		}
		p.closeImplied()
	}
	p.tree.Top, p.tree.Problems = p.children, p.problems.Slice()
}
