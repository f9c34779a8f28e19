// Package operations answers the requests that package converter sends to convert.wasm.
package operations

import (
	"errors"
	"fmt"
	"strings"
	"testing/fstest"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/export"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/wasm/internal/converter"
)

// Answer carries out a request. Now dates the export of a channel that has no dates.
func Answer(request converter.Request, now time.Time) converter.Reply {
	reply, err := perform(request, now)
	if err != nil {
		return converter.Reply{Error: err.Error()}
	}
	return reply
}

func perform(request converter.Request, now time.Time) (converter.Reply, error) {
	var file converter.File
	if len(request.Files) > 0 {
		file = request.Files[0]
	}
	switch request.Operation {
	case "import":
		return importFile(file, request)
	case "importFolder":
		return importFolder(request.Files, request.URL)
	case "export":
		return exportChannel(file, request.Format, now)
	case "decode":
		text, encoding, err := cdfcore.Decode(file.Body, cdfcore.Options{Charset: request.Charset, Encoding: request.Encoding})
		return converter.Reply{Text: text, Encoding: encoding.Name}, err
	}
	return converter.Reply{}, fmt.Errorf("%q is not an operation", request.Operation)
}

func sourceFile(file converter.File) *source.File {
	return &source.File{URL: file.URL, ContentType: file.ContentType, Body: file.Body}
}

func importFile(first converter.File, request converter.Request) (converter.Reply, error) {
	options := importer.Options{Encoding: request.Encoding, LargeFeeds: true}
	var need []string
	if request.Follow {
		options.Fetch = func(url string) (*source.File, error) {
			for _, file := range request.Files {
				if file.Asked == url && file.Error != "" {
					return nil, errors.New(file.Error)
				} else if file.Asked == url {
					return sourceFile(file), nil
				}
			}
			need = append(need, url)
			return nil, source.ErrPending
		}
	}
	result, err := importer.Import(sourceFile(first), options)
	if len(need) > 0 {
		return converter.Reply{Need: need}, nil
	}
	return imported(result, err)
}

func importFolder(files []converter.File, publishedAt string) (converter.Reply, error) {
	folder := fstest.MapFS{}
	for _, file := range files {
		folder[strings.TrimLeft(file.URL, "/")] = &fstest.MapFile{Data: file.Body}
	}
	return imported(importer.ImportFolder(folder, "Untitled site", publishedAt))
}

func imported(result *importer.Result, err error) (converter.Reply, error) {
	if err != nil {
		return converter.Reply{}, err
	}
	text, err := result.Text()
	return converter.Reply{Imported: converter.Imported{CDF: string(text), Format: string(result.Format), URL: result.URL, Notes: result.Notes}}, err
}

func exportChannel(file converter.File, name string, now time.Time) (reply converter.Reply, err error) {
	format, err := export.Named(name)
	if err != nil {
		return reply, err
	}
	// The text is the editor's, so it is UTF-8 whatever it declares.
	channel, err := cdfcore.Parse(file.Body, cdfcore.Options{URL: file.URL, Encoding: "utf-8"})
	if err != nil {
		return reply, err
	}
	for _, format := range format.Set() {
		text := format.Write(export.Source{Channel: channel, URL: file.URL, Updated: now})
		reply.Downloads = append(reply.Downloads, converter.Download{Name: format.File, ContentType: format.MediaType, Text: string(text)})
	}
	return reply, nil
}
