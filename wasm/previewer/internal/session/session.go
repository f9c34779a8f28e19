// Package session is the previewer without a browser. It takes the text and what the user did, and
// answers with edits for the editor and trees for the panels. It can run in a Web Worker.
package session

import (
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/assist"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/previewer/internal/panels"
)

const (
	channelID = "draft"
	// maxUnderlines bounds the problems given to the editor at once.
	maxUnderlines = 500
)

// Session is one editor's state.
type Session struct {
	now func() time.Time

	text, url string
	positions assist.Positions
	// doc is nil when it has to be read again.
	doc *cdfcore.Document
	// refusal is why the text was not read; badAddress, why the URL was ignored.
	refusal, badAddress error
	problems            []lint.Diagnostic
	checked             bool

	settings
	fileView
	choices  []Choice
	pictures pictures
	// drawn is the encoded tree that the page has for each slot.
	drawn map[string]string
}

// settings outlast the file.
type settings struct {
	tab     string
	profile lint.Profile
	zone    *time.Location
	// date and since are zero until the user picks them.
	date, since schedule.Date
	week        bool
	button      button.Options
	// samples is the address that those of the samples start with.
	samples string
}

// fileView is forgotten when another file is opened.
type fileView struct {
	bar        bar.State
	cursorPath []int
	lane       int
	framed     string
	trial      panels.Trial
	shown      panels.Shown
}

func newFileView() fileView { return fileView{bar: bar.State{Open: channelID}, shown: panels.Shown{}} }

// New starts a session with no text.
func New(now func() time.Time) *Session {
	return &Session{
		now:      now,
		settings: settings{tab: "preview", zone: time.UTC, button: button.Options{Style: button.Styles[0]}},
		fileView: newFileView(),
		drawn:    map[string]string{},
	}
}

// Replace changes part of the text. A call of Handle must follow.
func (s *Session) Replace(span Span, text []byte) {
	s.text = s.text[:s.positions.Bytes(span.From)] + string(text) + s.text[s.positions.Bytes(span.To):]
	s.doc, s.problems = nil, nil
}

// Handle answers a request. The bytes are the panels that have changed, for ui.Decode: each
// tree's Tag is the id of an element, and its children are that element's content.
func (s *Session) Handle(request Request) (Reply, []byte) {
	if url := strings.TrimSpace(request.URL); s.doc == nil || url != s.url {
		s.url = url
		s.read(request.Length)
	}
	if !s.checked && !request.PreviewOnly {
		s.check()
	}
	if request.Resume != nil {
		s.resume(request.Resume)
	}
	reply := Reply{Tokens: map[assist.TokenKind][]int{}}
	s.act(request, &reply)
	if s.doc.Channel != nil {
		reply.Title = s.doc.Channel.Title
		s.followCursor(s.positions.Bytes(request.Cursor))
	}
	visible := syntax.Span{Start: s.positions.Bytes(request.Visible.From), End: s.positions.Bytes(request.Visible.To)}
	for _, token := range assist.Highlight(s.doc.Tree, visible) {
		span := s.span(token.Span)
		reply.Tokens[token.Kind] = append(reply.Tokens[token.Kind], span.From, span.To)
	}
	reply.Problems = s.underlines(visible)
	changed := s.draw()
	reply.Pictures = s.pictures.takeWanted()
	return reply, changed
}

// resume takes over a page that another session has been drawing.
func (s *Session) resume(choices []Choice) {
	s.choices, s.pictures, s.drawn = choices, pictures{}, map[string]string{}
	for _, choice := range choices {
		s.changeSetting(choice.Action, choice.Value, &Reply{})
	}
}

func (s *Session) read(length int) {
	s.positions = assist.NewPositions(s.text, length)
	s.refusal, s.badAddress = nil, nil
	var err error
	if s.doc, err = cdfcore.ReadText(s.text, cdfcore.Options{URL: s.url}); err != nil {
		if s.doc, s.refusal = cdfcore.ReadText(s.text, cdfcore.Options{}); s.refusal == nil {
			s.badAddress = err
		} else {
			s.doc = &cdfcore.Document{Tree: &syntax.Tree{}}
		}
	}
	s.problems, s.checked = nil, false
}

func (s *Session) check() {
	if s.problems, s.checked = nil, true; s.refusal == nil {
		// Working out every fix is a quarter of a faulty file's time, so that waits until one is wanted.
		options := s.lintOptions()
		options.NoEdits = true
		s.problems = lint.Check(s.doc, options)
	}
}

// lintOptions judge the file as of the chosen date, so that a 1998 file can be seen as it was then.
func (s *Session) lintOptions() lint.Options {
	options := lint.Options{Now: s.moment(), SpansOnly: true}
	if s.profile != "" {
		options.Profiles = []lint.Profile{s.profile}
	}
	return options
}

// moment is the start of the chosen day or, if that is today, now.
func (s *Session) moment() time.Time {
	now := s.now().In(s.zone)
	if s.date.IsZero() || s.date == schedule.DateOf(now) {
		return now
	}
	return panels.Midnight(s.date, s.zone)
}

// followCursor selects the cursor's row when the cursor enters it, and leaves the pane alone otherwise.
func (s *Session) followCursor(offset int) {
	if path := assist.PathAt(&s.doc.Channel.Node, offset); !slices.Equal(path, s.cursorPath) {
		s.cursorPath = path
		s.bar.Reveal(s.channel(), path)
	}
}

// underlines are every place in view and, for the key that goes to the next problem, the first few outside it.
func (s *Session) underlines(visible syntax.Span) (problems []Problem) {
	visible.End++
	for i := range s.problems {
		found := &s.problems[i]
		places := panels.PlacesIn(found, visible)
		if i < panels.PageSize && (len(places) == 0 || places[0] != found.Place) {
			places = append([]lint.Place{found.Place}, places...)
		}
		for _, place := range places[:min(len(places), maxUnderlines-len(problems))] {
			problem := Problem{Span: s.span(place.Span), Rule: found.Rule, Severity: string(found.Severity), Message: found.Message}
			if found.Fix != nil {
				problem.Fix = found.Fix.Title
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

func (s *Session) span(span syntax.Span) Span {
	return Span{s.positions.Units(span.Start), s.positions.Units(span.End)}
}
