package cdfcore

import (
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// ParseNumber reads a whole number from 0 up.
func ParseNumber(written string) (int, bool) {
	if written = strings.TrimSpace(written); written == "" {
		return 0, false
	}
	value, err := strconv.ParseUint(strings.TrimPrefix(written, "+"), 10, 31)
	if err != nil {
		return 0, false
	}
	return int(value), true
}

func number(written string) int {
	value, _ := ParseNumber(written)
	return value
}

// longestLength keeps sums of lengths within what a Duration can hold.
const longestLength = 100 * 365 * schedule.Day

// Length adds up the DAY, HOUR, MIN and SEC of an element, which may be nil.
func Length(e *syntax.Element) time.Duration {
	part := func(name string) int64 { return int64(number(e.Value(name))) }
	seconds := ((part("DAY")*24+part("HOUR"))*60+part("MIN"))*60 + part("SEC")
	return time.Duration(min(seconds, int64(longestLength/time.Second))) * time.Second
}

// Text is what an element that may be nil says: its VALUE if it has one, as in the draft, or else its content.
func Text(e *syntax.Element) string {
	switch {
	case e == nil:
		return ""
	case e.Attr("VALUE") != nil:
		return syntax.Collapse(e.Value("VALUE"))
	case e.PreservesSpace():
		return syntax.UnifyLineEnds(e.Text)
	}
	return syntax.Collapse(e.Text)
}

// writtenURL is Text for a draft element that holds a URL, whose line breaks must not become spaces.
func writtenURL(e *syntax.Element) string {
	if e == nil {
		return ""
	}
	if value := e.Attr("VALUE"); value != nil {
		return value.Value
	}
	return e.Text
}

// label is a TITLE or ABSTRACT: the child element, or else the attribute.
func label(e *syntax.Element, name string) string {
	if child := e.Child(name); child != nil {
		return Text(child)
	}
	return word(e, name)
}

// word is an attribute's value with its white space collapsed.
func word(e *syntax.Element, name string) string { return syntax.Collapse(e.Value(name)) }

// choiceOrWord keeps a value that is not among the choices, so that the model drops nothing.
func choiceOrWord(e *syntax.Element, name string) string {
	if choice := e.Choice(name); choice != "" {
		return choice
	}
	return word(e, name)
}

func splitList(text, separator string) (list []string) {
	for part := range strings.SplitSeq(text, separator) {
		if part = strings.TrimSpace(part); part != "" {
			list = append(list, part)
		}
	}
	return list
}
