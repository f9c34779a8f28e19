package assist

import (
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// Completion is what may be written in place of a span.
type Completion struct {
	syntax.Span
	Options []Option
}

// Option is one choice of a Completion.
type Option struct {
	Label string `json:"label"`
	Help  string `json:"help"`
	// Template is the text to insert. ${} marks a place to fill in, ${text} one with a suggestion,
	// and a tab one level of indentation.
	Template string `json:"template"`
	// LeadsOn is true when the first place to fill in has completions of its own.
	LeadsOn bool `json:"leadsOn"`
}

// Complete lists the elements, attributes or values that are allowed at the offset. Dates are
// suggested from now.
func Complete(tree *syntax.Tree, offset int, now time.Time) Completion {
	text := tree.Text
	word := wordAt(text, offset)
	if inComment(tree, offset) {
		return Completion{}
	}
	opener := strings.LastIndexByte(text[:offset], '<')
	switch {
	case opener >= 0 && text[opener:word.Start] == "</":
		return endTag(tree, opener, word)
	case opener >= 0 && opener+1 == word.Start:
		return elements(tree, opener, word, "")
	case opener >= 0:
		// The unfinished tag is read alone, so that what follows the cursor cannot confuse it.
		if tag := syntax.Parse(text[opener:offset] + " ").Top; len(tag) > 0 && tag[0].Inner.Start > offset-opener {
			return insideTag(tree, tag[0], opener, word, now)
		}
	}
	return elements(tree, word.Start, word, "<")
}

func wordAt(text string, offset int) syntax.Span {
	isName := func(r rune) bool {
		return 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || strings.ContainsRune("-+:", r)
	}
	return syntax.Span{
		Start: len(strings.TrimRightFunc(text[:offset], isName)),
		End:   len(text) - len(strings.TrimLeftFunc(text[offset:], isName)),
	}
}

func inComment(tree *syntax.Tree, offset int) bool {
	return slices.ContainsFunc(tree.Trivia, func(trivia syntax.Trivia) bool {
		return trivia.Kind == syntax.Comment && trivia.Start < offset && offset < trivia.End
	})
}

// openAt is the innermost known element that is still open at the offset, or nil.
func openAt(tree *syntax.Tree, offset int) (open *syntax.Element) {
	for siblings := tree.Top; ; siblings = open.Children {
		index := lastStartingBy(siblings, offset-1)
		if index < 0 {
			return open
		}
		e := siblings[index]
		if e.Def == nil || e.Def.Content == vocabulary.Empty || e.Closing != syntax.Implied && offset > e.Inner.End ||
			e.Closing == syntax.SelfClosed {
			return open
		}
		open = e
	}
}

func endTag(tree *syntax.Tree, opener int, word syntax.Span) Completion {
	open := openAt(tree, opener)
	if open == nil {
		return Completion{}
	}
	if strings.HasPrefix(tree.Text[word.End:], ">") {
		word.End++
	}
	name := tree.Slice(open.NameSpan())
	return Completion{word, []Option{{Label: name, Template: name + ">"}}}
}

func elements(tree *syntax.Tree, start int, word syntax.Span, bracket string) Completion {
	parent := openAt(tree, start)
	// A name that is being changed keeps the rest of its tag.
	rest := strings.TrimLeft(tree.Text[word.End:], " ")
	renaming := bracket == "" && rest != "" && !strings.ContainsAny(rest[:1], "<\r\n")
	completion := Completion{Span: word}
	for _, element := range vocabulary.Elements {
		if !allowed(tree, parent, element, start) {
			continue
		}
		option := Option{Label: element.Spelling, Help: element.Help, Template: element.Spelling}
		if !renaming {
			option.Template = bracket + template(element)
			first := slices.IndexFunc(element.Attributes, func(a vocabulary.Attribute) bool { return a.Required })
			option.LeadsOn = first >= 0 && len(element.Attributes[first].Values) > 1
		}
		completion.Options = append(completion.Options, option)
	}
	return completion
}

func allowed(tree *syntax.Tree, parent *syntax.Element, element *vocabulary.Element, start int) bool {
	if parent == nil {
		return element.Name == "CHANNEL" && (tree.Root == nil || tree.Root.Start == start)
	}
	if element.Dialect != vocabulary.Final || !parent.Def.Holds(element) || element.RootOnly && parent != tree.Root {
		return false
	}
	existing := parent.Child(element.Name)
	return !element.Once || existing == nil || existing.Start == start
}

// starters give the containers that are of no use empty what they usually hold.
var starters = map[string]string{
	"CHANNEL":  "CHANNEL HREF=\"${}\">\n\t<TITLE>${}</TITLE>\n\t${}\n</CHANNEL>",
	"ITEM":     "ITEM HREF=\"${}\">\n\t<TITLE>${}</TITLE>\n</ITEM>",
	"SCHEDULE": "SCHEDULE>\n\t<INTERVALTIME DAY=\"${1:1}\"/>\n\t<EARLIESTTIME HOUR=\"${2:2}\"/>\n\t<LATESTTIME HOUR=\"${3:6}\"/>\n</SCHEDULE>",
}

func template(element *vocabulary.Element) string {
	if starter, ok := starters[element.Name]; ok {
		return starter
	}
	tag := element.Spelling
	for _, attribute := range element.Attributes {
		switch {
		case attribute.Required && len(attribute.Values) == 1:
			tag += " " + attribute.Name + `="` + attribute.Values[0] + `"`
		case attribute.Required || attribute.Name == "HOUR":
			tag += " " + attribute.Name + `="${}"`
		}
	}
	if element.Content == vocabulary.Empty {
		return tag + "/>${}"
	}
	return tag + ">${}</" + element.Spelling + ">"
}

// insideTag completes in a start tag, of which typed is the part before the cursor.
func insideTag(tree *syntax.Tree, typed *syntax.Element, opener int, word syntax.Span, now time.Time) Completion {
	completion := Completion{Span: word}
	if typed.Def == nil {
		return completion
	}
	if n := len(typed.Attrs); n > 0 {
		last := typed.Attrs[n-1]
		if hasValue := last.ValueSpan.Start > last.NameSpan().End; hasValue && last.ValueSpan.End >= word.Start-opener {
			quoted := strings.ContainsRune(`"'`, rune(tree.Text[opener+min(last.ValueSpan.Start, word.Start-opener)-1]))
			completion.Options = values(last.Def, quoted, now)
			return completion
		}
	}
	if !strings.ContainsRune(" \t\r\n", rune(tree.Text[word.Start-1])) {
		return completion
	}
	whole := elementAt(tree, opener)
	for _, attribute := range typed.Def.Attributes {
		if present := whole.Attr(attribute.Name); attribute.Dialect != vocabulary.Final || present != nil && present.Start != word.Start {
			continue
		}
		option := Option{Label: attribute.Name, Help: attribute.Help, Template: attribute.Name}
		if !strings.HasPrefix(tree.Text[word.End:], "=") {
			option.Template += `="${}"${}`
			option.LeadsOn = len(values(&attribute, true, now)) > 0
		}
		completion.Options = append(completion.Options, option)
	}
	return completion
}

func values(attribute *vocabulary.Attribute, quoted bool, now time.Time) (options []Option) {
	if attribute == nil {
		return nil
	}
	choices := attribute.Values
	switch {
	case attribute.Type == vocabulary.Date:
		choices = []string{now.Format(time.DateOnly)}
	case attribute.Type == vocabulary.DateTime:
		choices = []string{now.UTC().Format("2006-01-02T15:04")}
	case attribute.Type == vocabulary.Zone:
		choices = slices.Compact([]string{now.Format("-0700"), "+0000"})
	case attribute.Name == "LEVEL":
		choices = []string{"0", "1", "2", "3"}
	}
	for _, choice := range choices {
		option := Option{Label: choice, Help: attribute.Help, Template: choice}
		if !quoted {
			option.Template = `"` + choice + `"`
		}
		options = append(options, option)
	}
	return options
}
