package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/lint"
)

type explainCommand struct {
	Rule string `arg:"" optional:"" help:"A rule's id, as check prints it."`
}

func (c *explainCommand) Run(out *bufio.Writer) error {
	if c.Rule == "" {
		for _, rule := range lint.Rules {
			fmt.Fprintf(out, "%-32s %s\n", rule.ID, rule.Traits())
		}
		return nil
	}
	rule := lint.Lookup(c.Rule)
	if rule == nil {
		return fmt.Errorf("there is no rule %q; channelbar explain lists them", c.Rule)
	}
	indented := func(example string) string {
		return "    " + strings.ReplaceAll(lint.ShowExample(example), "\n", "\n    ")
	}
	fmt.Fprintf(out, "%s (%s)\n\n%s\n\nWrong:\n%s\n\nRight:\n%s\n", rule.ID, rule.Traits(), rule.Explanation, indented(rule.Bad), indented(rule.Good))
	if rule.Fix != "" {
		fmt.Fprintf(out, "\nFix: %s.\n", rule.Fix)
	}
	return nil
}
