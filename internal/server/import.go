package server

import (
	"errors"
	"fmt"
	"mime"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// visitorImportBytes bounds what anyone at all can make the worker parse.
const visitorImportBytes = 512 << 10

// serveImport answers a CDF for the file in the body or, if the body is {"url": ...}, for the file there.
func serveImport(c *call) error {
	result, err := c.importRequested()
	if err != nil {
		return unconvertible(err)
	}
	text, err := result.Text()
	if err != nil {
		return unconvertible(err)
	}
	c.startExport(cdfcore.MediaType, "attachment", "channel.cdf")
	c.w.Header().Set("Channelbar-Format", string(result.Format))
	const mostNotes = 12
	for _, note := range result.Notes[:min(len(result.Notes), mostNotes)] {
		c.w.Header().Add("Channelbar-Note", mime.QEncoding.Encode("utf-8", plain.Line(note, plain.AbstractLength)))
	}
	_, err = c.w.Write(text)
	return err
}

func (c *call) importRequested() (result *importer.Result, err error) {
	body, err := c.readBody(c.settings.Limits.MaxSource)
	if err != nil {
		return nil, err
	}
	query := c.r.URL.Query()
	options := importer.Options{PageItself: query.Get("page") == "true", Encoding: query.Get("encoding"), Shared: true}
	var request api.Subscribe
	if len(body) <= smallJSON && decodeJSON(body, &request) == nil && request.URL != "" {
		err = c.peek(request, func(file *source.File, origin source.Origin) (err error) {
			options.Fetch = origin.Fetch
			result, err = importer.Import(file, options)
			return err
		})
		return result, err
	}
	const elsewhere = "The previewer and the command line take more."
	if options.NoPages = !c.owner; !c.owner && (len(body) > visitorImportBytes || importer.IsGzip(body)) {
		return nil, problem(http.StatusRequestEntityTooLarge, "A visitor may post at most 512 KiB, uncompressed. "+elsewhere)
	}
	result, err = importer.Import(&source.File{URL: query.Get("url"), ContentType: c.r.Header.Get("Content-Type"), Body: body}, options)
	if errors.Is(err, cdfcore.ErrNotCDF) && !c.owner {
		return nil, fmt.Errorf("%w. A visitor may post a feed or a sitemap. %s", err, elsewhere)
	}
	return result, err
}

// unconvertible is the refusal of a file that was sent or named.
func unconvertible(err error) error {
	if _, known := errors.AsType[*api.Problem](err); known {
		return err
	}
	if errors.Is(err, cdfcore.ErrTooLarge) {
		return problem(http.StatusRequestEntityTooLarge, err.Error())
	}
	return problem(http.StatusUnprocessableEntity, err.Error())
}
