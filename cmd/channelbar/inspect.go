package main

import (
	"bufio"
	"context"
	"fmt"

	"github.com/channelbar/channelbar/internal/core/report"
)

type inspectCommand struct {
	File string `arg:"" help:"A file, a URL, or - for standard input."`
	readFlags
	ruleFlags
}

func (c *inspectCommand) Run(ctx context.Context, out *bufio.Writer) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	file, err := c.load(ctx, input{name: c.File})
	if err != nil {
		return err
	}
	if err := printJSON(out, report.New(file.Document, options)); err != nil {
		return err
	}
	if file.Channel == nil {
		complain(fmt.Errorf("%s: %w", file.input, file.Usable()))
		return foundFaults
	}
	return nil
}
