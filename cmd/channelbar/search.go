package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/native"
)

type searchCommands struct {
	Search searchCommand `cmd:"" help:"Search every word of a folder's pages."`
	Open   openCommand   `cmd:"" help:"Show a folder in the reader, with search and history."`
}

type searchCommand struct {
	Dir   string   `arg:"" help:"A folder that crawl made."`
	Query []string `arg:"" help:"The words, which a page must all have. A phrase goes in double quotes, inside the shell's own."`
	Limit int      `short:"n" default:"10" help:"How many pages to list."`
	JSON  bool     `help:"Print the results as JSON."`
}

func (c *searchCommand) Run(ctx context.Context, out *bufio.Writer) error {
	if c.Limit < 1 {
		return fmt.Errorf("--limit must be at least 1, not %d", c.Limit)
	}
	folder, err := native.OpenFolder(c.Dir)
	if err != nil {
		return explainNoCopy(err)
	}
	results, err := newFolderIndex(folder).search(ctx, folder, strings.Join(c.Query, " "), c.Limit, replay.FileName)
	if err != nil {
		return err
	}
	if c.JSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(results)
	}
	if len(results) == 0 {
		tell("No page has all those words.")
	}
	for i, result := range results {
		if i > 0 {
			fmt.Fprintln(out)
		}
		c.print(out, result)
	}
	return nil
}

func (c *searchCommand) print(out *bufio.Writer, result api.SearchResult) {
	title := result.Title
	if result.Section != "" {
		title += " › " + result.Section
	}
	fmt.Fprintf(out, "%s\n  ", color.New(color.Bold).Sprint(lint.Printable(title)))
	for _, piece := range result.Pieces {
		switch text := lint.Printable(piece.Text); {
		case !piece.Mark:
			fmt.Fprint(out, text)
		case color.NoColor:
			fmt.Fprint(out, "*"+text+"*")
		default:
			fmt.Fprint(out, color.New(color.FgYellow, color.Bold).Sprint(text))
		}
	}
	file, fragment, _ := strings.Cut(result.Copy, "#")
	path := strings.TrimSuffix(filepath.Join(c.Dir, file)+"#"+fragment, "#")
	fmt.Fprintf(out, "\n  %s\n", color.New(color.Faint).Sprint(lint.Printable(path)))
}
