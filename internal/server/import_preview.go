package server

import (
	"net/http"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/internal/core/report"
)

// previewed is the answer of POST /api/preview.
type previewed struct {
	URL    string          `json:"url"`
	Format importer.Format `json:"format"`
	As     source.Meaning  `json:"as,omitempty"`
	Feeds  []source.Feed   `json:"feeds,omitempty"`
	Notes  []string        `json:"notes,omitempty"`
	Text   string          `json:"text"`
	Report report.Report   `json:"report"`
}

func preview(c *call) error {
	var request api.Subscribe
	if err := c.readJSON(&request); err != nil {
		return err
	}
	if _, err := source.ParseMeaning(request.As); err != nil {
		return problem(http.StatusBadRequest, err.Error())
	}
	var answer previewed
	var doc *cdfcore.Document
	err := c.peek(request, func(file *source.File, origin source.Origin) (err error) {
		answer, doc, err = c.previewOf(file, origin)
		return err
	})
	if err != nil {
		return err
	}
	answer.URL, answer.Text, answer.Report = doc.URL.String(), doc.Text, c.reportOn(doc, nil)
	return c.json(http.StatusOK, answer)
}

// peek fetches the file at a URL, for a caller who may subscribe to it. See channels.Peek.
func (c *call) peek(request api.Subscribe, look func(*source.File, source.Origin) error) error {
	record, err := c.wish(api.Subscribe{
		URL: request.URL, Username: request.Username, Password: request.Password, Overrides: api.Overrides{As: request.As},
	})
	if err != nil {
		return err
	}
	return c.service.Peek(c.env, record, look)
}

// previewOf gives a CDF as it is, however faulty, and anything else as the CDF that it would be imported as.
func (c *call) previewOf(file *source.File, origin source.Origin) (previewed, *cdfcore.Document, error) {
	encoding := c.r.URL.Query().Get("encoding")
	options := cdfcore.Options{URL: file.URL, Charset: links.Charset(file.ContentType), Encoding: encoding, Shared: true}
	if importer.IsChannelFile(file.Body, options) {
		doc, err := cdfcore.Read(file.Body, options)
		return previewed{Format: importer.CDF}, doc, err
	}
	imported, err := importer.Options{Encoding: encoding, Shared: true}.Preview(file, origin)
	if err != nil {
		return previewed{}, nil, err
	}
	answer, address := previewed{Format: imported.Format, As: imported.As, Feeds: imported.Feeds, Notes: imported.Notes}, imported.URL
	text, err := imported.Text()
	if err != nil {
		return previewed{}, nil, err
	}
	doc, err := cdfcore.ReadText(string(text), cdfcore.Options{URL: address, Shared: true})
	return answer, doc, err
}
