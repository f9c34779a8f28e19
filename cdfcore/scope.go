package cdfcore

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/weight"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// bytesPerPart sets the budget for the model's URLs and labels. Without one, a long BASE would be repeated in every item.
const bytesPerPart = 22

// scope is the BASE in force: its URL, which falls back to the file's own, and its text for the model.
type scope struct {
	url  weburl.URL
	base string
	// budget is how many more bytes the model may take.
	budget *int
}

func (s scope) enter(e *syntax.Element) scope {
	if e.Name != "CHANNEL" {
		return s
	}
	if base := s.resolve(e.Value("BASE")); base != "" {
		if url, err := weburl.Parse(base); err == nil {
			s.url = url
		}
		s.base = base
	}
	return s
}

// baseOfNode counts against the budget, since the model's JSON has it in every node.
func (s scope) baseOfNode() string {
	if *s.budget -= len(s.base); *s.budget < 0 {
		return ""
	}
	return s.base
}

// label counts a title or an abstract. Past the budget the file is refused, and its report has only their starts.
func (s scope) label(text string) string {
	const short = 200
	if len(text) <= short {
		*s.budget -= len(text)
	} else if *s.budget -= weight.Of(text); *s.budget < 0 {
		return strings.ToValidUTF8(text[:short], "") + "…"
	}
	return text
}

// resolve leaves a URL as written if it cannot be resolved.
func (s scope) resolve(written string) string {
	if written = CleanURL(written); written == "" || *s.budget < 0 {
		return written
	}
	resolved, err := s.url.Resolve(written)
	if err != nil {
		return written
	}
	*s.budget -= len(resolved.String())
	return resolved.String()
}

// CleanURL trims a URL as written, and drops each line break in it together with its indentation.
func CleanURL(written string) string {
	written = strings.TrimSpace(written)
	if strings.IndexByte(written, '\n') < 0 && strings.IndexByte(written, '\r') < 0 {
		return written
	}
	var joined strings.Builder
	for line := range strings.Lines(syntax.UnifyLineEnds(written)) {
		joined.WriteString(strings.TrimSpace(line))
	}
	return joined.String()
}
