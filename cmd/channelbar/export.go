package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest/stored"
	"github.com/channelbar/channelbar/cdfcore/export"
	"github.com/channelbar/channelbar/cdfcore/export/warc"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/native"
)

type exportCommand struct {
	Source string `arg:"" name:"file|url|dir" help:"A channel file or anything that import reads, or a folder that crawl made."`
	To     string `required:"" placeholder:"FORMAT" help:"One of atom, opml, cdf, netcaster, netcaster-page, warc, epub and zim."`
	readFlags
	Out   string `short:"o" placeholder:"PATH" help:"Write to this file instead of printing; for netcaster, write both files into this folder. A WARC named .gz is compressed."`
	Since string `placeholder:"DATE|SNAPSHOT" help:"For epub: only the pages that are new or changed in the copy since then."`
}

func (c *exportCommand) Run(ctx context.Context, out *bufio.Writer) error {
	c.Source = withScheme(c.Source)
	if err := refuseOverwrite(c.Source, c.Out); err != nil {
		return err
	}
	c.To = strings.ToLower(c.To)
	if c.Since != "" && c.To != "epub" {
		return errors.New("--since is for --to epub")
	}
	if c.To == "warc" || c.To == "epub" || c.To == "zim" {
		return c.archive(ctx, out)
	}
	format, err := export.Named(c.To)
	if err != nil {
		return err
	}
	return c.withSource(ctx, func(source export.Source) error {
		write := func(format export.Format, name string) error {
			return writeResult(screened(out), name, func(w io.Writer) error {
				if err := format.Stream(w, source); err != nil {
					return err
				}
				if pages, ok := source.Pages.(*stored.Pages); ok {
					return pages.Err()
				}
				return nil
			})
		}
		if format != export.Netcaster {
			return write(format, c.Out)
		}
		if c.Out == "" {
			tell("This is " + format.File + ". --to netcaster-page prints the page that holds it, and --out DIR writes both.")
			return write(format, "")
		}
		err := os.MkdirAll(c.Out, 0o777)
		for _, format := range format.Set() {
			name := filepath.Join(c.Out, format.File)
			if err = errors.Join(err, refuseOverwrite(c.Source, name)); err == nil {
				err = write(format, name)
			}
		}
		return err
	})
}

func (c *exportCommand) withSource(ctx context.Context, use func(export.Source) error) error {
	if isFolder(c.Source) {
		copied, err := openCopy(c.Source, c.URL)
		if err != nil {
			return err
		}
		return use(export.Source{Channel: copied.channel, URL: copied.Snapshot.URL, Updated: copied.Snapshot.CrawledAt, Pages: copied.pages})
	}
	result, err := c.importAny(ctx, input{name: c.Source}, false)
	if err != nil {
		return err
	}
	updated := time.Now()
	if info, err := os.Stat(c.Source); err == nil && info.Mode().IsRegular() {
		updated = info.ModTime()
	}
	if hasRelativeURL(result.Channel) {
		tell("The channel has relative URLs, and they stay so. Give its address with --url to make them whole.")
	}
	return use(export.Source{Channel: result.Channel, URL: result.URL, Updated: updated})
}

func hasRelativeURL(channel *cdfcore.Channel) bool {
	for node := range channel.All {
		if node.URL != "" && !strings.Contains(node.URL, ":") {
			return true
		}
	}
	return false
}

// storedCopy is a folder that crawl made.
type storedCopy struct {
	*native.Folder
	channel *cdfcore.Channel
	pages   *stored.Pages
}

// openCopy links to the copy's files from publishedAt or, if that is empty, from inside the folder.
func openCopy(dir, publishedAt string) (*storedCopy, error) {
	if publishedAt != "" {
		address, err := weburl.Parse(publishedAt)
		if err != nil {
			return nil, errors.New("--url must be a whole URL, such as https://example.com/copy/")
		}
		publishedAt = strings.TrimSuffix(address.WithoutUserinfo().String(), "/") + "/"
	}
	folder, err := native.OpenFolder(dir)
	if err != nil {
		return nil, explainNoCopy(err)
	}
	channel, err := folder.Snapshot.Channel(folder)
	files, filesErr := folder.Snapshot.Files(folder)
	if err := errors.Join(err, filesErr); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	layout := replay.NewLayout(files)
	link := func(file *snapshot.File, address weburl.URL) string {
		return publishedAt + layout.Name(file) + strings.TrimPrefix(address.String(), address.WithoutFragment().String())
	}
	return &storedCopy{folder, channel, stored.Open(files, stored.Start(folder), link)}, nil
}

func explainNoCopy(err error) error {
	if errors.Is(err, native.ErrNoCopy) {
		return fmt.Errorf("%w. Give a folder that channelbar crawl made; channelbar import reads a folder of pages", err)
	}
	return err
}

// archive writes a folder's copy as a WARC, a book or a ZIM. Anything else is crawled first, into a folder that is then removed.
func (c *exportCommand) archive(ctx context.Context, out io.Writer) (err error) {
	dir := c.Source
	if !isFolder(dir) {
		if dir, err = os.MkdirTemp("", "channelbar-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if err := c.crawlInto(ctx, dir); err != nil {
			return err
		}
	}
	folder, err := native.OpenFolder(dir)
	if err != nil {
		return explainNoCopy(err)
	}
	return writeResult(out, c.Out, func(w io.Writer) error {
		switch c.To {
		case "epub":
			return writeBook(ctx, w, folder, c.Since)
		case "zim":
			return writeKiwixArchive(ctx, w, folder)
		}
		return writeArchive(ctx, w, folder, strings.HasSuffix(c.Out, ".gz"))
	})
}

func (c *exportCommand) crawlInto(ctx context.Context, dir string) error {
	address, options := c.Source, native.Options{Read: importer.ForCrawl}
	if !isURL(c.Source) {
		if c.URL == "" {
			return fmt.Errorf("a %s holds stored pages: give the channel's URL, a folder that channelbar crawl made, or the file's address with --url",
				strings.Replace(strings.ToUpper(c.To), "EPUB", "book", 1))
		}
		result, err := c.importAny(ctx, input{name: c.Source}, false)
		if err != nil {
			return err
		}
		address, options.Source = c.URL, string(cdfcore.Write(result.Channel))
	}
	outcome, err := native.Crawl(ctx, address, dir, options)
	if err == nil && !outcome.Manifest.Complete {
		tell("The archive lacks some files that could not be had. To see which, crawl the channel and read its manifest.")
	}
	return err
}

func writeArchive(ctx context.Context, out io.Writer, folder *native.Folder, compress bool) error {
	archive, err := warc.Open(folder.Snapshot, folder)
	if err != nil {
		return err
	}
	w := out
	archive.EndRecord = ctx.Err
	if compress {
		// Archive tools seek to a record, so each is a gzip member of its own.
		member := gzip.NewWriter(out)
		w, archive.EndRecord = member, func() error {
			defer member.Reset(out)
			return errors.Join(member.Close(), ctx.Err())
		}
	}
	return archive.Write(w)
}
