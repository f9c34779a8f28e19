package cdfcore

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// markup writes indented elements. It leaves out empty attributes, and self-closes an element that
// is given no children.
type markup struct {
	out   io.StringWriter
	depth int
	inTag bool
}

func (m *markup) add(parts ...string) {
	for _, part := range parts {
		_, _ = m.out.WriteString(part) // Flush reports it.
	}
}

// open starts an element; attrs are pairs of name and value.
func (m *markup) open(name string, attrs ...string) {
	if m.inTag {
		m.add(">\n")
	}
	m.add(strings.Repeat(syntax.Indent, m.depth), "<", name)
	m.depth, m.inTag = m.depth+1, true
	for i := 0; i < len(attrs); i += 2 {
		m.attr(attrs[i], attrs[i+1])
	}
}

func (m *markup) attr(name, value string) {
	if value != "" {
		m.add(" ", name, `="`)
		m.addText(value)
		m.add(`"`)
	}
}

func (m *markup) count(name string, value int) {
	if value > 0 {
		m.attr(name, strconv.Itoa(value))
	}
}

func (m *markup) close(name string) {
	m.depth--
	if m.inTag {
		m.add("/>\n")
	} else {
		m.add(strings.Repeat(syntax.Indent, m.depth), "</", name, ">\n")
	}
	m.inTag = false
}

func (m *markup) closeWithText(name, text string) {
	m.add(">")
	m.addText(text)
	m.add("</", name, ">\n")
	m.depth, m.inTag = m.depth-1, false
}

func (m *markup) empty(name string, attrs ...string) {
	m.open(name, attrs...)
	m.close(name)
}

// value writes <name VALUE="..."/> for each value that is not empty.
func (m *markup) value(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			m.empty(name, "VALUE", value)
		}
	}
}

func (m *markup) addText(text string) {
	if !utf8.ValidString(text) { // several times quicker than ToValidUTF8's own check
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	syntax.WriteEscaped(m.out, text)
}
