package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/channelbar/channelbar/cdfcore/importer"
)

type importCommand struct {
	Source string `arg:"" name:"file|url|dir" help:"An RSS, Atom or JSON feed, a sitemap, a page, or a folder of pages; - reads standard input."`
	readFlags
	Page bool   `help:"Make a channel of a page's links, even if the page announces a channel or feed."`
	Out  string `short:"o" placeholder:"FILE" help:"Write the CDF to this file instead of printing it."`
}

func (c *importCommand) Run(ctx context.Context, out *bufio.Writer) error {
	if err := refuseOverwrite(c.Source, c.Out); err != nil {
		return err
	}
	result, err := c.read(ctx)
	if err != nil {
		return err
	}
	text, err := result.Text()
	if err != nil {
		return fmt.Errorf("%s: %w", input{name: c.Source}, err)
	}
	return writeBytes(out, c.Out, text)
}

func (c *importCommand) read(ctx context.Context) (*importer.Result, error) {
	if !isFolder(c.Source) {
		return c.importAny(ctx, input{name: c.Source}, c.Page)
	}
	result, err := importer.ImportFolder(os.DirFS(c.Source), filepath.Base(realPath(c.Source)), c.URL)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Source, err)
	}
	tell(result.Notes...)
	return result, nil
}
