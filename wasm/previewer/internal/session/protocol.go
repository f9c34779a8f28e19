package session

import "github.com/channelbar/channelbar/cdfcore/assist"

// The types here mirror static/scripts/previewer/protocol.ts. Their offsets count UTF-16 units.

// Span is a range of the editor's text.
type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Request is something that the user did, with the editor's state at that moment.
type Request struct {
	// Action is empty when only the text, the cursor or the view has moved.
	Action string `json:"action"`
	Value  string `json:"value"`
	// URL is where the file will be published, as typed.
	URL     string `json:"url"`
	Length  int    `json:"length"`
	Cursor  int    `json:"cursor"`
	Visible Span   `json:"visible"`
	// Change is the part of the previous text that has been replaced, if any. The new part travels beside the Request.
	Change *Span `json:"change"`
	// PreviewOnly asks for the channel alone, which is ready sooner. The next request brings the faults up to date.
	PreviewOnly bool `json:"previewOnly"`
	// Resume is not nil when the session takes over from another. It holds that one's last Reply.Choices.
	Resume []Choice `json:"resume"`
}

// Choice is an action that has set something.
type Choice struct {
	Action string `json:"action"`
	Value  string `json:"value"`
}

// Reply is what the editor should show and do.
type Reply struct {
	Title string `json:"title"`
	// Tokens has, for each colour, the start and end of each span in turn.
	Tokens     map[assist.TokenKind][]int `json:"tokens"`
	Problems   []Problem                  `json:"problems,omitempty"`
	Edits      []Edit                     `json:"edits,omitempty"`
	Select     *Selection                 `json:"select,omitempty"`
	Completion *Completion                `json:"completion,omitempty"`
	Help       *Help                      `json:"help,omitempty"`
	// Pictures are the images that the panels would show if the page loaded them.
	Pictures []string `json:"pictures,omitempty"`
	Notice   string   `json:"notice,omitempty"`
	File     *File    `json:"file,omitempty"`
	// Choices are given whenever they change. In order, they bring another session to the same settings.
	Choices []Choice `json:"choices,omitempty"`
}

// Problem is a span to underline. Fix is the title of its fix, if it has one.
type Problem struct {
	Span
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Fix      string `json:"fix,omitempty"`
}

// Edit replaces a span.
type Edit struct {
	Span
	Insert string `json:"insert"`
}

// Selection is a span to select, and whether the editor should take the focus.
type Selection struct {
	Span
	Focus bool `json:"focus"`
}

// Completion is what may replace a span.
type Completion struct {
	Span
	Options []assist.Option `json:"options"`
}

// Help is the tooltip for a span.
type Help struct {
	Span
	Title  string `json:"title"`
	Text   string `json:"text"`
	Detail string `json:"detail"`
}

// File is the text as it should leave the editor, in UTF-8.
type File struct {
	Text string `json:"text"`
	// Address is where it is published or, if that was not given, a likely place. It may be empty.
	Address string `json:"address"`
}
