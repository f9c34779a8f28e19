package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/native"
)

type importCommand struct {
	Source string `arg:"" name:"file|url|dir" help:"An RSS, Atom or JSON feed, a sitemap, a page, or a folder of pages; - reads standard input."`
	readFlags
	Page     bool   `help:"Make a channel of a page's links, even if the page announces a channel or feed."`
	Previous string `placeholder:"FILE|URL" help:"For a folder: the channel file of its last build, whose unchanged pages keep their dates. By default, the file that --out names."`
	Out      string `short:"o" placeholder:"FILE" help:"Write the CDF to this file instead of printing it."`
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
	return writeBytes(screened(out), c.Out, text)
}

func (c *importCommand) read(ctx context.Context) (*importer.Result, error) {
	if !isFolder(c.Source) {
		return c.importAny(ctx, input{name: c.Source}, c.Page)
	}
	previous, err := readPrevious(ctx, cmp.Or(c.Previous, c.Out))
	// A first build has none.
	if errors.Is(err, fs.ErrNotExist) && c.Previous != "" {
		tell(fmt.Sprintf("There is no %s yet, so every page is dated by its file.", input{name: c.Previous}))
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) && c.Previous != "" {
		return nil, err
	}
	return importFolder(c.Source, importer.FolderOptions{URL: c.URL, Previous: previous})
}

func importFolder(dir string, options importer.FolderOptions) (*importer.Result, error) {
	options.Name, options.Now = filepath.Base(realPath(dir)), time.Now()
	result, err := options.Import(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	const mostNotes = 20
	tell(result.Notes[:min(len(result.Notes), mostNotes)]...)
	if more := len(result.Notes) - mostNotes; more > 0 {
		tell(fmt.Sprintf("%d more notes are not shown.", more))
	}
	return result, nil
}

// readPrevious reads the channel file of a site's last build. Its error is fs.ErrNotExist if there is none.
func readPrevious(ctx context.Context, name string) ([]byte, error) {
	if !isURL(name) {
		return os.ReadFile(name)
	}
	file, err := native.Fetch(ctx, name, cdfcore.MaxSize)
	if status, ok := errors.AsType[*native.FetchError](err); ok && (status.Status == http.StatusNotFound || status.Status == http.StatusGone) {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, err
	}
	return file.Body, nil
}
