package lint

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

const utf8Declaration = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"

func declaring(encoding string) string { return strings.Replace(utf8Declaration, "UTF-8", encoding, 1) }

var notAChannel = &Rule{
	ID: "not-a-channel", Severity: Error,
	Explanation: "A channel file is a CHANNEL element and what it holds. Error pages, feeds and netCDF science data often turn up under a .cdf name.",
	Bad:         "<html><head><title>404 Not Found</title></head></html>\n", Good: within(),
	file: func(c *checker) {
		if c.Channel == nil {
			c.report(syntax.Span{}, "This is not a channel file: {}.", c.WhatItIs())
		}
	},
}

var fileRules = []*Rule{
	notAChannel,
	{
		ID: "undecodable-bytes", Severity: Error, malformed: true,
		Explanation: "A file is UTF-8 unless it says otherwise, and its encoding is never guessed. A file with bytes that do not fit is never rewritten. `check --fix --encoding NAME` adds the declaration. Both examples are saved as windows-1252.",
		Bad:         within("<TITLE>Caf\xE9</TITLE>"), Good: declaring("windows-1252") + within("<TITLE>Caf\xE9</TITLE>"),
		file: func(c *checker) {
			message := "These bytes are not valid {}, the encoding that the file was read in. Declare or name the one that it was saved in."
			if c.Encoding.Name == "utf-8" && c.Encoding.DeclaredAs == "" && c.Encoding.BOM == "" {
				message = "These bytes are not valid {}, and the file declares no other encoding. Declare the one that it was saved in, such as windows-1252, or save it as UTF-8."
			}
			for _, offset := range c.Encoding.Undecodable {
				if strings.HasPrefix(c.Text[min(offset, len(c.Text)):], "\uFFFD") {
					c.report(syntax.Span{Start: offset, End: offset + len("\uFFFD")}, message, strings.ToUpper(c.Encoding.Name))
				}
			}
		},
	},
	{
		ID: "unknown-encoding", Severity: Error, malformed: true,
		Explanation: "The declaration must name an encoding that browsers know.",
		Bad:         declaring("ANSI") + within(), Good: declaring("windows-1252") + within(),
		file: func(c *checker) {
			if declared := c.Tree.Declaration.Attr("ENCODING"); declared != nil && c.Encoding.UnknownLabel != "" && strings.TrimSpace(declared.Value) == c.Encoding.UnknownLabel {
				c.report(declared.ValueSpan, `"{}" is not a known encoding, so the file was read as {}.`, declared.Value, c.Encoding.Name)
			}
		},
	},
	{
		ID: "encoding-looks-wrong", Severity: Warning,
		Explanation: "Text in an older encoding is almost never valid UTF-8 as well. When it is, an editor has probably saved the file as UTF-8 and left its declaration behind.",
		Bad:         declaring("ISO-8859-1") + within("<TITLE>Café</TITLE>"), Good: utf8Declaration + within("<TITLE>Café</TITLE>"),
		file: func(c *checker) {
			if c.Encoding.LooksLikeUTF8 {
				c.report(c.declarationSpan(), "The file was read as {}, but its bytes look like UTF-8, so its accented letters are probably garbled.", c.Encoding.Name)
			}
		},
	},
	{
		ID: "encoding-not-declared", Severity: Warning, Fix: "Declare the encoding",
		Explanation: "When only a byte order mark, an HTTP header or `--encoding` gives the right encoding, other readers will use the wrong one. In the example, the file starts with a UTF-8 byte order mark.",
		Bad:         "\uFEFF" + declaring("windows-1252") + within("<TITLE>Café</TITLE>"), Good: "\uFEFF" + utf8Declaration + within("<TITLE>Café</TITLE>"),
		file: checkEncodingIsDeclared,
	},
	{
		ID: "declaration-not-first", Severity: Note, malformed: true, Fix: "Move the declaration to the start",
		Explanation: "The declaration belongs at the very start of the file, once.",
		Bad:         "\n" + utf8Declaration + within(), Good: utf8Declaration + within(),
		file: func(c *checker) {
			for _, trivia := range c.Tree.Trivia {
				if text := c.Tree.Slice(trivia.Span); trivia.Start == 0 || trivia.Kind != syntax.Instruction || !isDeclaration(text) {
					continue
				} else if c.Tree.Declaration == nil || trivia.Start != c.Tree.Declaration.Start {
					c.report(trivia.Span, "The file already has a declaration; this one is ignored.")
					continue
				}
				c.report(trivia.Span, "The declaration should be the very first thing in the file.")
				if strings.TrimSpace(c.Text[:trivia.Start]) == "" {
					c.fix(syntax.Replace(syntax.Span{End: trivia.Start}, ""))
				} else if c.Encoding.DeclaredAs != "" || c.Tree.Declaration.Attr("ENCODING") == nil {
					c.fix(syntax.Insert(0, c.Tree.Slice(trivia.Span)+c.Tree.LineEnd()), c.Tree.Remove(trivia.Span))
				}
			}
		},
	},
	{
		ID: "content-outside-channel", Severity: Error, malformed: true,
		Explanation: "Everything must be inside the one outermost CHANNEL. A spare `</CHANNEL>` higher up is the usual cause.",
		Bad:         within("<TITLE>News</TITLE>") + `<ITEM HREF="a.html"/>` + "\n", Good: within("<TITLE>News</TITLE>", `<ITEM HREF="a.html"/>`),
		file: func(c *checker) {
			for _, e := range c.Tree.Top {
				if e != c.Tree.Root {
					c.report(e.NameSpan(), "This {} is outside the channel, so it is ignored.", e.Name)
				}
			}
		},
	},
}

func isDeclaration(instruction string) bool {
	return len(instruction) > 5 && vocabulary.SameName(instruction[:5], "<?xml") && strings.Contains(" \t\r\n?", instruction[5:6])
}

func (c *checker) declarationSpan() syntax.Span {
	if c.Tree.Declaration == nil {
		return syntax.Span{}
	}
	return c.Tree.Declaration.Span
}

func checkEncodingIsDeclared(c *checker) {
	name, declaration := c.Encoding.Name, c.Tree.Declaration
	declared := declaration.Attr("ENCODING")
	switch {
	case name == "" || strings.HasPrefix(name, "utf-16") || name == c.Encoding.DeclaredAs || len(c.Encoding.Undecodable) > 0:
		return
	case name == "utf-8" && c.Encoding.DeclaredAs == "", declared != nil && strings.EqualFold(declared.Value, name):
		return
	case !strings.ContainsFunc(c.Text, func(r rune) bool { return r > '~' }):
		return
	}
	c.report(c.declarationSpan(), "The file is in {}, but does not declare it.", name)
	switch {
	case declared != nil:
		c.fix(c.Tree.SetValue(declared, name))
	case declaration != nil:
		c.fix(c.Tree.AddAttr(declaration, "encoding", name))
	default:
		c.fix(syntax.Insert(0, strings.TrimSpace(declaring(name))+c.Tree.LineEnd()))
	}
}
