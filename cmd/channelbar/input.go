package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/native"
)

const standardInput = "-"

// readFlags are shared by the commands that read a channel file.
type readFlags struct {
	URL      string `placeholder:"URL" help:"Where the file will be published; for a folder, where the folder will be."`
	Encoding string `placeholder:"NAME" help:"Read the file in this encoding, such as windows-1252, whatever it declares."`
}

// input is one file named on the command line, or found in a folder that was.
type input struct {
	name string
	// relative is its path below the named folder, or its own last part.
	relative string
	inFolder bool
}

func isURL(name string) bool { return weburl.IsWeb(strings.ToLower(name)) }

// hostFirst matches a name that starts as only an address does: with a password, a port, or a host and its slash.
var hostFirst = regexp.MustCompile(`^[^/\\]*:[^/\\]*@|^[\w.-]+:\d+(?:/|$)|^(?:[\w-]+\.)+[a-zA-Z]{2,}/`)

// withScheme completes an address that was typed without its scheme. The name of anything on disk stays as it is.
func withScheme(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if _, err := os.Stat(first); err == nil || isURL(name) || !hostFirst.MatchString(name) {
		return name
	}
	if address, err := weburl.Typed(name); err == nil {
		return address.String()
	}
	return name
}

func (in input) isFile() bool { return in.name != standardInput && !isURL(in.name) }

// password matches the name and password in an address that does not parse.
var password = regexp.MustCompile(`^(\w+://)?[^/\\]*:[^\\]*@`)

// String is the name to show, which must not repeat a password.
func (in input) String() string {
	if in.name == standardInput {
		return "<stdin>"
	}
	name := withScheme(in.name)
	if address, err := weburl.Parse(name); err == nil && isURL(name) {
		return address.WithoutUserinfo().String()
	}
	return password.ReplaceAllString(name, "$1")
}

// findInputs replaces each folder with the .cdf files below it.
func findInputs(names []string) (inputs []input, err error) {
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			inputs = append(inputs, input{name: withScheme(name), relative: filepath.Base(name)})
			continue
		}
		before := len(inputs)
		err := fs.WalkDir(os.DirFS(name), ".", func(relative string, entry fs.DirEntry, err error) error {
			// macOS leaves a ._name file of metadata beside each file that it copies.
			if err == nil && !entry.IsDir() && strings.EqualFold(path.Ext(relative), ".cdf") && !strings.HasPrefix(entry.Name(), "._") {
				inputs = append(inputs, input{filepath.Join(name, relative), relative, true})
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if len(inputs) == before {
			return nil, fmt.Errorf("%s: there are no .cdf files in this folder", name)
		}
	}
	return inputs, nil
}

// loaded is an input that has been read.
type loaded struct {
	input
	*cdfcore.Document
	data []byte
	// address is where it is published, if that is known. Unlike URL, it keeps any name and password.
	address string
}

func (f readFlags) load(ctx context.Context, in input) (*loaded, error) {
	in.name = withScheme(in.name)
	options := cdfcore.Options{URL: f.URL, Encoding: f.Encoding}
	if in.inFolder && f.URL != "" {
		options.URL = strings.TrimSuffix(f.URL, "/") + "/" + (&url.URL{Path: in.relative}).EscapedPath()
	}
	file := &loaded{input: in, address: options.URL}
	var err error
	if isURL(in.name) {
		fetched, err := native.Fetch(ctx, in.name, cdfcore.MaxSize)
		if err != nil {
			return nil, err
		}
		file.address = cmp.Or(f.URL, in.name)
		_, parameters, _ := mime.ParseMediaType(fetched.ContentType)
		file.data, options.URL, options.Charset = fetched.Body, cmp.Or(f.URL, fetched.URL), parameters["charset"]
	} else if file.data, err = readLocal(in.name, cdfcore.MaxSize); err != nil {
		return nil, fmt.Errorf("%s: %w", in, err)
	}
	if file.Document, err = cdfcore.Read(file.data, options); err != nil {
		return nil, fmt.Errorf("%s: %w", in, err)
	}
	return file, nil
}

// readLocal reads a file or standard input, stopping one byte past the limit.
func readLocal(name string, limit int) (data []byte, err error) {
	file := os.Stdin
	if name != standardInput {
		if file, err = os.Open(name); err == nil {
			defer file.Close()
		}
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, int64(limit)+1))
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return data, err
}
