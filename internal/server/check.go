package server

import (
	"net/http"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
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
		Charset: links.Charset(c.r.Header.Get("Content-Type")), MaxSize: c.settings.Limits.MaxSource,
	})
	if err != nil {
		return problem(http.StatusBadRequest, err.Error())
	}
	return c.json(http.StatusOK, c.reportOn(doc, profiles))
}

// reportOn frees the document's tree, which would otherwise stay for as long as the client takes to read.
func (c *call) reportOn(doc *cdfcore.Document, profiles []lint.Profile) report.Report {
	defer doc.DropTree()
	return report.New(doc, lint.Options{Profiles: profiles, Now: c.env.Now()})
}

func preview(c *call) error {
	var request api.Subscribe
	if err := c.readJSON(&request); err != nil {
		return err
	}
	var doc *cdfcore.Document
	err := c.peek(request, func(file *source.File, origin source.Origin) (err error) {
		doc, err = c.documentOf(file, origin)
		return err
	})
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, struct {
		URL    string        `json:"url"`
		Text   string        `json:"text"`
		Report report.Report `json:"report"`
	}{doc.URL.String(), doc.Text, c.reportOn(doc, nil)})
}

// peek fetches the file at a URL, for a caller who may subscribe to it. See channels.Peek.
func (c *call) peek(request api.Subscribe, look func(*source.File, source.Origin) error) error {
	record, err := c.wish(api.Subscribe{URL: request.URL, Username: request.Username, Password: request.Password})
	if err != nil {
		return err
	}
	return c.service.Peek(c.env, record, look)
}

// documentOf gives a CDF as it is, however faulty, and anything else as the CDF that it would be imported as.
func (c *call) documentOf(file *source.File, origin source.Origin) (*cdfcore.Document, error) {
	options := cdfcore.Options{URL: file.URL, Charset: links.Charset(file.ContentType), MaxSize: c.settings.Limits.MaxSource}
	if doc, err := cdfcore.Read(file.Body, options); err == nil && doc.Channel != nil {
		return doc, nil
	}
	imported, err := importer.Import(file, importer.Options{Fetch: origin.Fetch})
	if err != nil {
		return nil, err
	}
	text, err := imported.Text()
	if err != nil {
		return nil, err
	}
	return cdfcore.ReadText(string(text), cdfcore.Options{URL: imported.URL, MaxSize: options.MaxSize})
}
