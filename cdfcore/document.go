// Package cdfcore reads and writes Channel Definition Format files.
//
// Parse is all that a program needs to get a Channel from bytes. Read also keeps the syntax tree,
// for the lint package to check. Nothing here or in the packages below touches the network, the
// clock or a source of randomness.
package cdfcore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// MaxSize is the largest file that is read, in bytes, unless Options say otherwise.
const MaxSize = 8 << 20

// MediaType is what a CDF must be served as.
const MediaType = "application/x-cdf"

// ErrTooLarge is wrapped by the error for a file past the size limit.
var ErrTooLarge = errors.New("the file is too large")

// ErrNotCDF is wrapped by the error for a file that holds no channel.
var ErrNotCDF = errors.New("this is not a channel file")

// Options say where a file comes from. The zero value will do.
type Options struct {
	// URL is where the file is published. Relative URLs start from it when there is no BASE.
	URL string
	// Charset is the one in the HTTP Content-Type. The file's own declaration outranks it.
	Charset string
	// Encoding overrides both the declaration and Charset.
	Encoding string
	// MaxSize replaces the package's limit.
	MaxSize int
	// Shared keeps to a worker's bounds on any platform, as a server must with files from strangers.
	Shared bool
}

// Document is a file that has been read, however faulty it is.
type Document struct {
	Text string
	Tree *syntax.Tree
	// Channel is nil when the file holds none; Usable then says what it is.
	Channel *Channel
	// URL is where the file is published, without any name and password. It may be zero.
	URL      weburl.URL
	Encoding Encoding
	// Draft is set for a file in the March 1997 form, where a channel's HREF is the file's own address.
	Draft bool

	maxParts int
}

// Parse reads a channel to subscribe to. It forgives faults of syntax, and fails only as Read and
// Usable do.
func Parse(data []byte, options Options) (*Channel, error) {
	doc, err := Read(data, options)
	if err != nil {
		return nil, err
	}
	if err := doc.Usable(); err != nil {
		return nil, err
	}
	doc.DropTree()
	return doc.Channel, nil
}

// Read decodes and reads a file. It fails only for a file that is too large or for bad options;
// every fault in the file itself is left for the lint package to report.
func Read(data []byte, options Options) (*Document, error) {
	if err := options.checkSize(len(data)); err != nil {
		return nil, err
	}
	text, encoding, err := Decode(data, options)
	if err != nil {
		return nil, err
	}
	return read(text, encoding, options)
}

// ReadText is Read for text that is already decoded.
func ReadText(text string, options Options) (*Document, error) {
	if err := options.checkSize(len(text)); err != nil {
		return nil, err
	}
	return read(text, Encoding{}, options)
}

// DropTree lets go of the syntax tree, which takes several times the memory of the model. Afterwards
// the document cannot be checked, formatted or asked whether it is usable.
func (d *Document) DropTree() {
	if d.Tree = nil; d.Channel == nil {
		return
	}
	for node := range d.Channel.All {
		node.Source = nil
	}
}

// WithText reads an edited text of the same file.
func (d *Document) WithText(text string) *Document {
	edited := &Document{Text: text, URL: d.URL, Encoding: d.Encoding, maxParts: d.maxParts}
	edited.parse()
	return edited
}

func (o Options) maxParts() int {
	if o.Shared {
		return syntax.SharedParts
	}
	return syntax.MaxParts()
}

func (o Options) checkSize(size int) error {
	limit := o.MaxSize
	if limit <= 0 {
		limit = MaxSize
	}
	if size > limit {
		return fmt.Errorf("%w: a CDF may have at most %g MiB", ErrTooLarge, float64(limit)/(1<<20))
	}
	return nil
}

func read(text string, encoding Encoding, options Options) (*Document, error) {
	doc := &Document{Text: text, Encoding: encoding, maxParts: options.maxParts()}
	if options.URL != "" {
		address, err := weburl.Parse(options.URL)
		if err != nil {
			return nil, errors.New("the file's address must be a whole URL, such as https://example.com/news.cdf")
		}
		doc.URL = address.WithoutUserinfo()
	}
	doc.parse()
	return doc, nil
}

func (d *Document) parse() {
	if binaryFormat(d.Text) != "" {
		d.Tree = &syntax.Tree{Text: d.Text}
		return
	}
	d.Tree = syntax.ParseWithin(d.Text, d.maxParts)
	if d.Tree.Root != nil && markupFormat(d.Tree) == "" {
		d.Draft = isDraft(d.Tree.Root)
		budget := d.maxParts * bytesPerPart
		d.Channel = (&reader{draft: d.Draft}).channel(d.Tree.Root, scope{url: d.URL, budget: &budget})
		if budget < 0 {
			d.Tree.Problems = append(d.Tree.Problems, syntax.Problem{Span: d.Tree.Root.NameSpan(), Kind: syntax.TooLarge, Subject: "long URLs and texts"})
		}
	}
}

// Usable is nil if the channel is whole enough to subscribe to. Otherwise it names the cause.
func (d *Document) Usable() error {
	if d.Channel == nil {
		return fmt.Errorf("%w: %s", ErrNotCDF, d.WhatItIs())
	}
	for _, problem := range d.Tree.Problems {
		switch problem.Kind {
		case syntax.CutShort:
			return fmt.Errorf("the channel file is cut short: it ends inside %s", problem.Subject)
		case syntax.TooLarge:
			return fmt.Errorf("%w: it has too many %s", ErrTooLarge, problem.Subject)
		case syntax.TooDeep:
			return fmt.Errorf("the channel file is nested more than %d deep", syntax.MaxDepth)
		}
	}
	if len(d.Encoding.Undecodable) > 0 {
		for node := range d.Channel.All {
			if strings.Contains(node.URL, "%EF%BF%BD") {
				return fmt.Errorf("a URL in the channel file has bytes that are not %s: the file must declare its encoding", d.Encoding.Name)
			}
		}
	}
	return nil
}
