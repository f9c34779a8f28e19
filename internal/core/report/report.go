// Package report joins a file's model and its diagnostics: what every interface shows.
package report

import (
	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
)

// Report is all that is known about a file.
type Report struct {
	// Channel is nil when the file holds none.
	Channel     *cdfcore.Channel  `json:"channel"`
	Diagnostics []lint.Diagnostic `json:"diagnostics"`
	// Encoding is empty for a file that was given as text.
	Encoding string `json:"encoding,omitempty"`
	// Draft is set for a file in the March 1997 form.
	Draft bool `json:"draft,omitempty"`
}

// New checks a document.
func New(doc *cdfcore.Document, options lint.Options) Report {
	return Report{Channel: doc.Channel, Diagnostics: lint.Check(doc, options), Encoding: doc.Encoding.Name, Draft: doc.Draft}
}
