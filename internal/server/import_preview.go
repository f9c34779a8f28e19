package server

import (
	"bufio"
	"cmp"
	"io"
	"net/http"

	streamed "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/report"
)

// previewed is the answer of POST /api/preview, but for the file's "text".
type previewed struct {
	URL    string          `json:"url"`
	Format importer.Format `json:"format"`
	As     source.Meaning  `json:"as,omitempty"`
	Feeds  []source.Feed   `json:"feeds,omitempty"`
	Notes  []string        `json:"notes,omitempty"`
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
	answer.URL, answer.Report = doc.URL.String(), c.reportOn(doc, nil)
	c.w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriterSize(c.w, 32<<10)
	// An encoder holds a string whole, and a file of control characters grows sixfold in it.
	_, _ = out.WriteString(`{"text":"`)
	var quoted []byte
	for piece := range syntax.Pieces(doc.Text) {
		quoted, _ = jsontext.AppendQuote(quoted[:0], piece) // What is not UTF-8 is replaced.
		_, _ = out.Write(quoted[1 : len(quoted)-1])
	}
	_, _ = out.WriteString(`",`)
	return cmp.Or(streamed.MarshalWrite(&afterBrace{Writer: out}, answer, answerFormat), out.Flush())
}

// afterBrace drops the opening brace of an object that has been begun.
type afterBrace struct {
	io.Writer
	dropped bool
}

func (a *afterBrace) Write(data []byte) (int, error) {
	if a.dropped || len(data) == 0 {
		return a.Writer.Write(data)
	}
	a.dropped = true
	_, err := a.Writer.Write(data[1:])
	return len(data), err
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
