package main

import (
	"bufio"
	"context"
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/lint"
)

type formatCommand struct {
	Files    []string `arg:"" name:"file" help:"Files, folders of .cdf files, URLs, or - for standard input."`
	Encoding string   `placeholder:"NAME" help:"Read the files in this encoding, whatever they declare."`
	Upgrade  bool     `help:"Also turn the March 1997 draft's forms into the final ones."`
	Write    bool     `short:"w" xor:"destination" help:"Replace the files instead of printing them."`
	Check    bool     `xor:"destination" help:"Name the files that would change, and exit with 1 if there are any."`
	rewriteFlags
}

func (c *formatCommand) Run(ctx context.Context, out *bufio.Writer) error {
	inputs, err := findInputs(c.Files)
	if err != nil {
		return err
	}
	rewriter := c.rewriter(out, inputs, c.Write)
	var status exitStatus
	for _, in := range inputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		file, text, err := c.format(ctx, in)
		if err == nil && !c.Check {
			err = rewriter.rewrite(file, text)
		}
		if err != nil {
			complain(err)
			status = couldNotRun
		} else if c.Check && text != file.Text {
			fmt.Fprintln(out, lint.Printable(in.String()))
			status = max(status, foundFaults)
		}
	}
	if status != 0 {
		return status
	}
	return nil
}

func (c *formatCommand) format(ctx context.Context, in input) (file *loaded, text string, err error) {
	if file, err = (readFlags{Encoding: c.Encoding}).load(ctx, in); err != nil {
		return nil, "", err
	}
	if c.Upgrade {
		text, err = file.Upgrade()
	} else {
		text, err = file.Format()
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", in, err)
	}
	return file, text, nil
}
