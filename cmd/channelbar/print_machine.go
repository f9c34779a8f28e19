package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/lint"
)

// diagnosticPrinter is one of check's output formats.
type diagnosticPrinter interface {
	print(name, text string, diagnostics []lint.Diagnostic)
	finish(total tally) error
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

type fileDiagnostic struct {
	File string `json:"file"`
	lint.Diagnostic
}

// jsonPrinter writes one array for all files.
type jsonPrinter struct {
	out io.Writer
	all []fileDiagnostic
}

func (p *jsonPrinter) print(name, _ string, diagnostics []lint.Diagnostic) {
	for _, d := range diagnostics {
		p.all = append(p.all, fileDiagnostic{name, d})
	}
}

func (p *jsonPrinter) finish(tally) error {
	return printJSON(p.out, append([]fileDiagnostic{}, p.all...))
}

// githubPrinter writes the workflow commands that GitHub Actions shows as annotations.
type githubPrinter struct{ out io.Writer }

var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	githubLevels   = map[lint.Severity]string{lint.Error: "error", lint.Warning: "warning", lint.Note: "notice"}
)

func (p githubPrinter) print(name, _ string, diagnostics []lint.Diagnostic) {
	for _, d := range diagnostics {
		fmt.Fprintf(p.out, "::%s file=%s,line=%d,col=%d,title=%s::%s\n",
			githubLevels[d.Severity], githubProperty.Replace(name), d.Line, d.Column, d.Rule, githubMessage.Replace(d.Message))
	}
}

func (githubPrinter) finish(tally) error { return nil }
