package server

import (
	"errors"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/core/report"
)

// frontCheckBytes is less than frontBytes, because checking a byte and reporting on it costs more than rewriting it.
const frontCheckBytes = 16 << 10

func check(c *call) error {
	query := c.r.URL.Query()
	profiles, err := lint.ParseProfiles(query["profile"]...)
	if err != nil {
		return problem(http.StatusBadRequest, err.Error())
	}
	if c.env.ShortOfTime && c.r.ContentLength > frontCheckBytes {
		return errNeedsTime
	}
	body, err := c.requestBody(c.settings.Limits.MaxSource)
	if err != nil {
		return err
	}
	// A body may also come without its length.
	if c.env.ShortOfTime && body.Len() > frontCheckBytes {
		return errNeedsTime
	}
	doc, err := cdfcore.Read(blob.Take(body), cdfcore.Options{
		URL: query.Get("url"), Encoding: query.Get("encoding"),
		Charset: links.Charset(c.r.Header.Get("Content-Type")), MaxSize: c.settings.Limits.MaxSource, Shared: true,
	})
	if errors.Is(err, cdfcore.ErrTooLarge) {
		return unconvertible(err)
	} else if err != nil {
		return problem(http.StatusBadRequest, err.Error())
	}
	return c.json(http.StatusOK, c.reportOn(doc, profiles))
}

// reportOn frees the document's tree, which would otherwise stay for as long as the client takes to read.
func (c *call) reportOn(doc *cdfcore.Document, profiles []lint.Profile) report.Report {
	defer doc.DropTree()
	return report.New(doc, lint.Options{Profiles: profiles, Now: c.env.Now()})
}
