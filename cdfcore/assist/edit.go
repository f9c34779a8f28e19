package assist

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Times are the children of a SCHEDULE, in their usual order.
var Times = []string{"INTERVALTIME", "EARLIESTTIME", "LATESTTIME"}

// SetTime gives one unit (DAY, HOUR or MIN) of one of a SCHEDULE's Times a new value, adding the
// element if need be. An empty value removes the unit, and with its last unit the element.
func SetTime(tree *syntax.Tree, schedule *syntax.Element, name, unit, value string) []syntax.Edit {
	element := schedule.Child(name)
	attr := element.Attr(unit)
	var edit syntax.Edit
	switch {
	case value == "" && attr == nil:
		return nil
	case value == "" && len(element.Attrs) == 1:
		edit = tree.Remove(element.Span)
	case value == "":
		edit = tree.RemoveAttr(attr)
	case attr != nil:
		edit = tree.SetValue(attr, value)
	case element != nil:
		edit = tree.AddAttr(element, spelledLike(tree, schedule, unit), value)
	default:
		markup := "<" + spelledLike(tree, schedule, name) + " " + spelledLike(tree, schedule, unit) + `="` + syntax.Escape(value) + `"/>`
		edit = insertChild(tree, schedule, markup, Times[slices.Index(Times, name)+1:]...)
	}
	return []syntax.Edit{edit}
}

// spelledLike writes a name in lower case if the element's own is.
func spelledLike(tree *syntax.Tree, e *syntax.Element, name string) string {
	if tree.Slice(e.NameSpan()) == strings.ToLower(e.Name) {
		return strings.ToLower(name)
	}
	return name
}

// AddSchedule gives a channel or item a daily SCHEDULE, ahead of its items and subchannels.
func AddSchedule(tree *syntax.Tree, owner *syntax.Element) syntax.Edit {
	const markup = "<SCHEDULE>\n  <INTERVALTIME DAY=\"1\"/>\n  <EARLIESTTIME HOUR=\"2\"/>\n  <LATESTTIME HOUR=\"6\"/>\n</SCHEDULE>"
	return insertChild(tree, owner, markup, "ITEM", "CHANNEL")
}

// insertChild puts markup before the first child with one of the names, or else after the last.
func insertChild(tree *syntax.Tree, parent *syntax.Element, markup string, before ...string) syntax.Edit {
	if len(parent.Children) == 0 {
		outer := tree.LineEnd() + indentOf(tree, parent)
		return tree.AddChild(parent, strings.ReplaceAll("\n"+markup, "\n", outer+"  ")+outer)
	}
	last := parent.Children[len(parent.Children)-1]
	lead := tree.LineEnd() + indentOf(tree, last)
	markup = strings.ReplaceAll(markup, "\n", lead)
	for _, child := range parent.Children {
		if slices.Contains(before, child.Name) {
			return tree.InsertBefore(child, markup)
		}
	}
	return syntax.Insert(tree.WithComments(last).End, lead+markup)
}

func indentOf(tree *syntax.Tree, e *syntax.Element) string {
	line := tree.Text[strings.LastIndexAny(tree.Text[:e.Start], "\r\n")+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Difference is the single edit that turns one text into another and leaves their common start
// and end alone, so that a cursor there stays put. It is nil for equal texts.
func Difference(before, after string) []syntax.Edit {
	if before == after {
		return nil
	}
	shorter := min(len(before), len(after))
	start, kept := 0, 0
	for start < shorter && before[start] == after[start] {
		start++
	}
	for start > 0 && start < len(before) && !utf8.RuneStart(before[start]) {
		start--
	}
	for kept < shorter-start && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	for kept > 0 && !utf8.RuneStart(before[len(before)-kept]) {
		kept--
	}
	return []syntax.Edit{syntax.Replace(syntax.Span{Start: start, End: len(before) - kept}, after[start:len(after)-kept])}
}
