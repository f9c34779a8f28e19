package cdfcore

import (
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Format is the file in the canonical layout. It refuses a file whose syntax the parser had to
// guess at, since the layout would make the guess look like the author's own.
func (d *Document) Format() (string, error) {
	if err := d.Usable(); err != nil {
		return "", err
	}
	for _, problem := range d.Tree.Problems {
		if cause := unformattable(problem); cause != "" {
			line, _ := syntax.NewLocator(d.Text).Position(problem.Start)
			return "", fmt.Errorf("line %d has %s, which must be mended by hand first", line, cause)
		}
	}
	return syntax.Format(d.Tree), nil
}

func unformattable(problem syntax.Problem) string {
	switch {
	case problem.Repair != nil:
		return ""
	case problem.Kind == syntax.JunkInTag, problem.Kind == syntax.MissingValue:
		return "stray text inside a tag"
	case problem.Kind == syntax.StrayText && strings.Contains(problem.Subject, "<"):
		return "stray text that looks like a broken tag"
	case problem.Kind == syntax.MissingEndTag:
		return "a CHANNEL that lacks an end tag, either its own or a subchannel's"
	case problem.Kind == syntax.StrayEndTag && problem.Subject == "CHANNEL":
		return "a </CHANNEL> that closes nothing"
	}
	return ""
}
