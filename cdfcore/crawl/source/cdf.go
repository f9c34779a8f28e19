package source

import (
	"errors"
	"mime"
	"regexp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// ErrNotChannel is wrapped by ReadCDF's error for a file of some other kind.
var ErrNotChannel = cdfcore.ErrNotCDF

// maxLayers is how many of a page's frames are tried. Most LAYERs are only layout.
const maxLayers = 3

var layerWithSource = regexp.MustCompile(`(?i)<i?layer\s[^>]*\bsrc\s*=`)

// ReadCDF is the Reader for a channel file, or for the page that publishers made for Netscape's
// Netcaster, which holds the channel file in a hidden LAYER.
func ReadCDF(file *File, origin Origin) (*Reading, error) {
	reading, err := parse(file)
	if !errors.Is(err, ErrNotChannel) {
		return reading, err
	}
	for _, url := range layers(file) {
		layer, fetchErr := origin.Fetch(url)
		if errors.Is(fetchErr, ErrPending) || Temporary(fetchErr) {
			return nil, fetchErr
		}
		if fetchErr == nil {
			if reading, err := parse(layer); !errors.Is(err, ErrNotChannel) {
				return reading, err
			}
		}
	}
	return nil, err
}

func parse(file *File) (*Reading, error) {
	_, parameters, _ := mime.ParseMediaType(file.ContentType)
	channel, err := cdfcore.Parse(file.Body, cdfcore.Options{URL: file.URL, Charset: parameters["charset"]})
	if err != nil {
		return nil, err
	}
	return &Reading{Channel: channel}, nil
}

func layers(file *File) []string {
	page, _ := weburl.Parse(file.URL)
	doc := links.Document{URL: page, ContentType: file.ContentType, Body: file.Body}
	if links.MediaType(doc.Type()) != "text/html" || !layerWithSource.Match(file.Body) {
		return nil
	}
	var urls []string
	for _, link := range links.Find(doc) {
		if link.Kind == links.Frame && link.URL.IsWeb() && len(urls) < maxLayers {
			urls = append(urls, link.URL.String())
		}
	}
	return urls
}
