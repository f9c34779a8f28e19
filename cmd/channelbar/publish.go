package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/importer"
	pages "github.com/channelbar/channelbar/cdfcore/importer/site"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/internal/site"
)

const (
	publishedChannel = "channel.cdf"
	publishedReader  = "channelbar"
)

type publishCommand struct {
	Dir      string `arg:"" name:"dir" type:"existingdir" help:"The folder that the site's generator has built."`
	URL      string `required:"" placeholder:"URL" help:"Where that folder will be published."`
	Previous string `placeholder:"FILE|URL" help:"The last build's channel file, whose unchanged pages keep their dates. By default the one in the folder, or else the published one."`
	Style    string `enum:"classic,badge,modern" default:"classic" help:"The button's art: classic, badge or modern."`
}

func (c *publishCommand) Run(ctx context.Context, out *bufio.Writer) error {
	address, err := weburl.Typed(c.URL)
	if err != nil || !address.IsWeb() || address.Query() != "" {
		return errors.New("--url must be the address of the site's folder, such as https://example.com/docs/")
	}
	home := address.Origin() + strings.TrimSuffix(address.Path(), "/") + "/"
	built, err := site.Open()
	if err != nil {
		return err
	}
	readerDir := filepath.Join(c.Dir, publishedReader)
	if err := refuseForeign(readerDir); err != nil {
		return err
	}
	channel, err := c.writeChannel(ctx, home)
	if err != nil {
		return err
	}
	style := button.Styles[slices.IndexFunc(button.Styles, func(style button.Style) bool { return style.ID == c.Style })]
	size, err := writeReader(built, readerDir)
	if err != nil {
		return err
	}
	snippet, err := button.Snippet(button.Options{Instance: home + publishedReader + "/", Channel: home + publishedChannel, Title: channel.Title, Style: style})
	if err != nil {
		return err
	}
	listed := 0
	for node := range channel.All {
		if node.URL != "" {
			listed++
		}
	}
	_, err = fmt.Fprintf(screened(out), "%s lists %s, and the reader in %s/ takes %s.\n\nPut this button on a page:\n\n%s\n\nPut this in the <head> of your pages:\n\n%s\n",
		publishedChannel, words.Count(listed, "page"), publishedReader, words.Size(size), snippet.HTML, snippet.Discovery)
	return err
}

// writeChannel makes the channel file of the folder's pages, unless the site has one that somebody wrote.
func (c *publishCommand) writeChannel(ctx context.Context, home string) (*cdfcore.Channel, error) {
	name := filepath.Join(c.Dir, publishedChannel)
	previous, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(bytes.TrimSpace(previous)) > 0 && !pages.HasDates(string(previous)) {
		channel, err := cdfcore.Parse(previous, cdfcore.Options{URL: home + publishedChannel})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		tell(name + " was not made from these pages, and is left as it is. Delete it to have it made.")
		return channel, nil
	}
	if c.Previous != "" || len(previous) == 0 {
		previous = c.lastBuild(ctx, home)
	}
	result, err := importFolder(c.Dir, importer.FolderOptions{URL: home, Previous: previous, Skip: []string{publishedReader}})
	if err != nil {
		return nil, err
	}
	text, err := result.Text()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Dir, err)
	}
	return result.Channel, writeBytes(nil, name, text)
}

// lastBuild is the previous channel file, or nil. Without it subscribers only ask for more than they need, so the build goes on.
func (c *publishCommand) lastBuild(ctx context.Context, home string) []byte {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	previous, err := readPrevious(ctx, cmp.Or(c.Previous, home+publishedChannel))
	if err != nil && (c.Previous != "" || !errors.Is(err, fs.ErrNotExist)) {
		tell(fmt.Sprintf("Every page is dated by its file, as the last build's channel file was not read: %v.", err))
	}
	return previous
}
