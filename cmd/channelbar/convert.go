package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/native"
)

type convertCommands struct {
	Import  importCommand  `cmd:"" help:"Print a CDF for a feed, a sitemap, a page or a folder of pages."`
	Export  exportCommand  `cmd:"" help:"Convert a channel to Atom, OPML, a period CDF, Netcaster's files, a WARC, an EPUB or a ZIM."`
	Publish publishCommand `cmd:"" help:"Give a built static site a channel file and an offline reader."`
	Digest  digestCommand  `cmd:"" help:"Gather the headlines of many channels into one file."`
}

// importAny makes a channel of a file, standard input or a URL, and tells the user what was followed or left out.
func (f readFlags) importAny(ctx context.Context, in input, pageItself bool) (*importer.Result, error) {
	in.name = withScheme(in.name)
	named := f.URL
	if isURL(in.name) {
		named = in.name
	}
	follower := newFollower(ctx, named)
	defer follower.client.Close()
	options := importer.Options{Fetch: follower.fetch, PageItself: pageItself, Encoding: f.Encoding, LargeFeeds: true}
	var file *importer.File
	var err error
	if isURL(in.name) {
		if file, err = follower.fetch(in.name); err != nil {
			return nil, err
		}
		file.URL, file.Requested = cmp.Or(f.URL, file.URL), in.name
	} else {
		// A saved page is read as it is. Only an index may have to use the network.
		options.PageItself, follower.index = true, in.name
		file = &importer.File{URL: f.URL, Requested: in.name, ContentType: localType(in.name)}
		file.Body, err = readLocal(in.name, importer.MaxSize)
	}
	var result *importer.Result
	if err == nil {
		result, err = importer.Import(file, options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in, err)
	}
	tell(result.Notes...)
	return result, nil
}

// localType is a file's media type without a charset, which only the file itself can know.
func localType(name string) string {
	mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(name)))
	return mediaType
}

// tell prints notes where they do not mix with the result.
func tell(notes ...string) {
	for _, note := range notes {
		complain(errors.New(note))
	}
}

// follower fetches the files of one import. Only the URL that the user named may unlock a local
// host, and its name and password go only to its own origin.
type follower struct {
	ctx    context.Context
	client *native.Client
	named  weburl.URL
	// index, if set, is a local file at the top of a site that may not be published yet. The
	// sitemaps that it lists are looked for beside it first.
	index string
}

func newFollower(ctx context.Context, named string) *follower {
	address, _ := weburl.Parse(named)
	return &follower{ctx: ctx, client: native.NewClient(address), named: address}
}

func (f *follower) fetch(raw string) (*importer.File, error) {
	target, _ := weburl.Parse(raw) // Get reports a URL that does not parse.
	if name := strings.TrimPrefix(target.Path(), "/"); f.index != "" && target.Query() == "" && filepath.IsLocal(name) && name != filepath.Base(f.index) {
		if body, err := readLocal(filepath.Join(filepath.Dir(f.index), name), importer.MaxSize); err == nil {
			return &importer.File{URL: raw, Body: body}, nil
		}
	}
	if name, password, ok := f.named.Userinfo(); ok && target.Origin() == f.named.Origin() {
		raw = target.Scheme() + "://" + url.UserPassword(name, password).String() + "@" + target.Host() + target.RequestURI()
	}
	return f.client.Get(f.ctx, raw, importer.MaxSize)
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// writeResult prints what write gives or, if a file is named, replaces that file once all of it is there.
func writeResult(out io.Writer, name string, write func(io.Writer) error) error {
	if name == "" || name == standardInput {
		return write(out)
	}
	name = realPath(name)
	existing, err := os.Stat(name)
	if err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("%s cannot be replaced, because it is not a file", name)
	}
	part, err := os.OpenFile(name+"."+rand.Text()+".part", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", name, errors.Unwrap(err))
	}
	defer os.Remove(part.Name())
	if existing != nil {
		err = part.Chmod(existing.Mode())
	}
	buffered := bufio.NewWriterSize(part, 256<<10)
	if err := errors.Join(err, write(buffered), buffered.Flush(), part.Sync(), part.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(part.Name(), name)
}

func writeBytes(out io.Writer, name string, data []byte) error {
	return writeResult(out, name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// refuseOverwrite keeps a result from landing on the file that it is made from.
func refuseOverwrite(source, result string) error {
	if result != "" && source != standardInput && realPath(source) == realPath(result) {
		return fmt.Errorf("--out would overwrite the original %s; choose another name", source)
	}
	return nil
}
