// Package parts holds the wording and the pieces of page that the reader, the subscribe page and the guide share.
package parts

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// ModeNames are the format's three choices.
var ModeNames = map[records.Mode]string{records.List: "Just list it", records.Notify: "Tell me when it changes", records.Offline: "Keep it offline"}

// ReaderPage is the address at which the reader opens a channel.
func ReaderPage(channel string) string {
	return "reader.html#" + url.Values{"channel": {channel}}.Encode()
}

// CopySize is how large a copy is.
func CopySize(bytes int, files int) string {
	return words.Size(bytes) + " in " + words.Count(files, "file")
}

// When is a time as seen from now, to the nearest of its unit, such as "3 hours ago".
func When(then, now time.Time) string {
	distance := now.Sub(then).Abs()
	switch {
	case distance < time.Minute && then.After(now):
		return "in a moment"
	case distance < time.Minute:
		return "just now"
	case then.After(now):
		return roughly(distance) + " from now"
	}
	return roughly(distance) + " ago"
}

func roughly(length time.Duration) string {
	const day = 24 * time.Hour
	for _, unit := range []struct {
		name   string
		length time.Duration
		below  int
	}{{"minute", time.Minute, 60}, {"hour", time.Hour, 24}, {"day", day, 14}, {"week", 7 * day, 9}, {"month", 365 * day / 12, 12}} {
		if count := int(length.Round(unit.length) / unit.length); count < unit.below {
			return words.Count(count, unit.name)
		}
	}
	return words.Count(int(math.Round(length.Hours()/24/365)), "year")
}

// Typed completes an address that was typed without its scheme.
func Typed(address string) string {
	if address = strings.TrimSpace(address); address != "" && !strings.Contains(address, "://") {
		return "https://" + address
	}
	return address
}

// Host is the site of an address, or the address itself if it has none.
func Host(address string) string {
	if parsed, err := weburl.Parse(address); err == nil && parsed.Host() != "" {
		return parsed.Host()
	}
	return address
}

// Notice shows a sentence in a tone of base.css, or is nil for an empty one.
func Notice(tone, text string) *ui.Node {
	if text == "" {
		return nil
	}
	role := "status"
	if tone == "error" {
		role = "alert"
	}
	return ui.Say("p notice "+tone, api.Sentence(text)).Attr("role", role)
}

// Problem shows an error, or is nil for none.
func Problem(err error) *ui.Node {
	if err == nil {
		return nil
	}
	return Notice("error", err.Error())
}

// Progress is a bar with its caption.
func Progress(caption string, done, total int) *ui.Node {
	bar := ui.El("progress").Attr("aria-label", caption)
	if total > 0 {
		bar.Attr("max", strconv.Itoa(total)).Attr("value", strconv.Itoa(done))
	}
	return ui.El("div progress", bar, ui.Say("span muted small", caption))
}

// CrawlProgress shows how far the instance is with a channel, or is nil when it is not crawling it.
func CrawlProgress(status api.Status) *ui.Node {
	if status.State != api.Crawling {
		return nil
	}
	if status.Waiting != "" {
		return Notice("warning", status.Waiting)
	}
	progress := status.Progress
	caption := "Copying the site: " + words.Number(progress.Done) + " of " + words.Count(progress.Total, "file")
	return Progress(caption, progress.Done, progress.Total)
}

// Facts is a list of terms and what each comes to.
type Facts struct{ *ui.Node }

// NewFacts starts an empty list.
func NewFacts() Facts { return Facts{ui.El("dl facts")} }

// Say adds a term, unless its text is empty.
func (f Facts) Say(term, text string) Facts {
	if text == "" {
		return f
	}
	return f.Show(term, ui.Text(text))
}

// Show adds a term.
func (f Facts) Show(term string, content ...*ui.Node) Facts {
	f.Add(ui.El("div", ui.Say("dt", term), ui.El("dd", content...)))
	return f
}

// Input is a control whose value is read by its id.
func Input(id, kind, value string) *ui.Node {
	return ui.El("input").Attr("id", id).Attr("type", kind).Attr("value", value)
}

// Field gives a control its label.
func Field(label string, control *ui.Node) *ui.Node {
	return ui.El("label field", ui.Text(label), control)
}

// Checkbox reports its action when it is changed.
func Checkbox(label, action string, checked bool) *ui.Node {
	box := ui.El("input").Attr("type", "checkbox").Attr("data-action", action).Flag("checked", checked)
	return ui.El("label check", box, ui.Say("span", label))
}

// Option is one choice of a select.
func Option(value, label string) *ui.Node { return ui.Say("option", label).Attr("value", value) }

// Logo is a channel's 80x32 image on its black ground or, without one, its initial: that
// of its site, if it has only an address for a title.
func Logo(src, title string) *ui.Node {
	initial, _ := utf8.DecodeRuneInString(strings.TrimPrefix(Host(title), "www.") + "?")
	logo := ui.El("span channel-logo").Attr("aria-hidden", "true")
	if src == "" {
		return logo.Add(ui.Text(string(unicode.ToUpper(initial))))
	}
	return logo.Add(ui.El("img").Attr("alt", "").Attr("referrerpolicy", "no-referrer").Attr("loading", "lazy").Attr("src", src))
}
