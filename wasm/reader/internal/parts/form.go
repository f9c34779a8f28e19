package parts

import (
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Form holds what has been typed, by the name of its control, so that drawing the page again loses none of it.
type Form map[string]string

const typed = "typed "

// Take keeps the value if the action is that of a control, and gives its name.
func (f Form) Take(action, value string) (name string, taken bool) {
	if name, taken = strings.CutPrefix(action, typed); taken {
		f[name] = value
	}
	return name, taken
}

// Bind makes an input, a textarea or a select the control with that name.
func (f Form) Bind(name string, control *ui.Node) *ui.Node {
	return control.Attr("data-action", typed+name).Attr("value", f[name])
}

// Input is a control of that type.
func (f Form) Input(name, kind string) *ui.Node {
	return f.Bind(name, ui.El("input").Attr("type", kind))
}

// Checkbox is a control that Checked reads.
func (f Form) Checkbox(name, label string) *ui.Node {
	return Checkbox(label, typed+name, f.Checked(name))
}

// Checked reports whether a checkbox is.
func (f Form) Checked(name string) bool { return f[name] == "true" }

// Lines are those of a textarea that are not empty.
func (f Form) Lines(name string) (lines []string) {
	for line := range strings.Lines(f[name]) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Login asks for a channel's credentials, as "username" and "password".
func (f Form) Login() *ui.Node {
	// A password manager must not fill in what it has saved for the instance's own site.
	return ui.El("div fields",
		Field("User name", f.Input("username", "text").Attr("autocomplete", "off")),
		Field("Password", f.Input("password", "password").Attr("autocomplete", "new-password")))
}

// meanings are the values of "as", in plain words.
var meanings = [][2]string{
	{"site", "The whole site, from this address's folder down"},
	{"feed", "The posts of its feed"},
	{"links", "This page, and the pages that it links to"},
}

// Meaning asks what a page's address stands for. If unchosen is not empty, it labels leaving that to the instance.
func (f Form) Meaning(unchosen string, hasFeed bool) *ui.Node {
	choices := ui.El("select", ui.If(unchosen != "", Option("", unchosen)))
	for _, meaning := range meanings {
		choices.Add(ui.If(hasFeed || meaning[0] != "feed", Option(meaning[0], meaning[1])))
	}
	return Field("What to copy", f.Bind("as", choices).Attr("data-key", strconv.FormatBool(hasFeed)))
}

// Scope asks for the overrides that widen and narrow a copy.
func (f Form) Scope(about api.Instance) *ui.Node {
	drawn := ui.El("select", Option("", "Those that need it"), Option("always", "Every page"), Option("never", "None"))
	patterns := func(name, label, example string) *ui.Node {
		return Field(label, f.Bind(name, ui.El("textarea").Attr("rows", "2").Attr("spellcheck", "false").Attr("placeholder", example)))
	}
	return ui.El("div stack scope",
		ui.El("div fields", patterns("include", "Include", "/docs/*"), patterns("exclude", "Leave out", "*.pdf")),
		ui.Say("p muted small", "One pattern a line, in which * stands for any text. To copy the whole host, include /**."),
		// Only an instance on a machine of its own has a browser.
		ui.If(about.Plan == "none", Field("Pages to store as their scripts draw them", f.Bind("render", drawn))),
		f.Checkbox("enclosures", "Also store the sound and video files of a feed's posts"))
}

// Overrides are those that Meaning and Scope ask for.
func (f Form) Overrides() api.Overrides {
	return api.Overrides{As: f["as"], Render: f["render"], Include: f.Lines("include"), Exclude: f.Lines("exclude"), Enclosures: f.Checked("enclosures")}
}

// QueryWarning is what to say before an address is made public, or is empty.
func QueryWarning(address string) string {
	parsed, err := weburl.Parse(address)
	if _, query, _ := strings.Cut(parsed.RequestURI(), "?"); err == nil && query != "" {
		return "This address ends in ?" + query + ", which may be a private token. Anyone can read a public channel's address."
	}
	return ""
}
