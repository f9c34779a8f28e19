// Package export writes a channel in a format chosen by name. A program that needs only one format
// can use its package below this one. An archive needs a whole snapshot: see package warc.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/export/atom"
	"github.com/channelbar/channelbar/cdfcore/export/ie4"
	"github.com/channelbar/channelbar/cdfcore/export/internal/xmlwrite"
	"github.com/channelbar/channelbar/cdfcore/export/netcaster"
	"github.com/channelbar/channelbar/cdfcore/export/opml"
)

// Source is a channel and what is known about it. Only Channel and Updated are required.
type Source struct {
	Channel *cdfcore.Channel
	// URL is the address of the channel file.
	URL string
	// Updated dates a channel that has no LASTMOD.
	Updated time.Time
	// Pages is the channel's stored copy.
	Pages digest.Pages
	// Address tells where an export of this channel is published, if they are.
	Address func(Format) string
}

// Format is a way to write a channel.
type Format struct {
	Name string
	// File is a name to save it under.
	File      string
	MediaType string
}

// The formats. NetcasterPage refers to Netcaster, so the two are published together.
var (
	Atom          = Format{"atom", "feed.atom", atom.MediaType}
	OPML          = Format{"opml", "channel.opml", opml.MediaType}
	CDF           = Format{"cdf", "channel.cdf", cdfcore.MediaType}
	Netcaster     = Format{"netcaster", "cdf_file.htm", netcaster.MediaType}
	NetcasterPage = Format{"netcaster-page", "channel.htm", netcaster.MediaType}
)

// Formats lists them all.
var Formats = []Format{Atom, OPML, CDF, Netcaster, NetcasterPage}

// Named finds a format, in any case.
func Named(name string) (Format, error) {
	for _, format := range Formats {
		if strings.EqualFold(format.Name, name) {
			return format, nil
		}
	}
	switch strings.ToLower(name) {
	case "warc":
		return Format{}, errors.New("a WARC holds stored pages, so the channel has to be crawled first")
	case "epub", "zim":
		return Format{}, fmt.Errorf("%s files are made of stored pages, by channelbar export from a crawled folder", strings.ToUpper(name))
	}
	return Format{}, fmt.Errorf("%q is not a format; use atom, opml, cdf, netcaster, netcaster-page, warc, epub or zim", name)
}

// Set is the format and any other that it is published with.
func (f Format) Set() []Format {
	if f == Netcaster || f == NetcasterPage {
		return []Format{NetcasterPage, Netcaster}
	}
	return []Format{f}
}

// Write gives the channel in this format.
func (f Format) Write(source Source) []byte {
	return xmlwrite.Bytes(func(out io.Writer) error { return f.Stream(out, source) })
}

// Stream is Write for a file that need not be whole in memory. It has read all that it needs of
// the source's Pages before it writes.
func (f Format) Stream(out io.Writer, source Source) error {
	address := source.Address
	if address == nil {
		address = func(Format) string { return "" }
	}
	switch f {
	case Atom:
		return atom.Stream(out, source.Channel, atom.Options{URL: source.URL, Self: address(Atom), Updated: source.Updated, Pages: source.Pages})
	case OPML:
		return opml.Stream(out, source.Channel, cmp.Or(address(Atom), source.URL, source.Channel.Self))
	case CDF:
		return cdfcore.WriteOptions{}.Stream(out, ie4.Adapt(source.Channel, ie4.Options{Self: address(CDF), Pages: source.Pages}))
	case Netcaster:
		return netcaster.StreamChannel(out, source.Channel)
	}
	return netcaster.StreamPage(out, source.Channel, cmp.Or(address(Netcaster), Netcaster.File))
}
