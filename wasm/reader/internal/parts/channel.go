package parts

import (
	"cmp"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
)

// QuickManifest is the most entries for which a page reads a manifest unasked.
const QuickManifest = 5000

// Title is a channel's, or its address if it has none.
func Title(status api.Status) string { return cmp.Or(status.Title, status.URL) }

// GuidePage is the address of a channel's page in the guide.
func GuidePage(id string) string { return "guide.html#channel=" + id }

// Updates says how often the instance updates a channel.
func Updates(status api.Status, about api.Instance) string {
	if status.Overrides.IntervalMinutes == 0 {
		return status.Schedule
	}
	minutes := max(status.Overrides.IntervalMinutes, about.MinIntervalMinutes)
	return "Every " + period(time.Duration(minutes*float64(time.Minute)))
}

// Period is what follows "every": "hour", "6 hours".
func Period(minutes int) string { return period(time.Duration(minutes) * time.Minute) }

func period(length time.Duration) string {
	words := schedule.Length(length)
	if strings.Count(words, " ") == 1 {
		return strings.TrimPrefix(words, "1 ")
	}
	return words
}

// HasCopy reports whether anything is stored that could be read.
func HasCopy(status api.Status) bool { return status.Snapshot != "" && status.Entries > 0 }

// State is a word for how a channel's updates stand, and its tone in base.css.
func State(status api.Status) (word, tone string) {
	switch {
	case status.Waiting != "":
		return "Waiting", "warning"
	case status.State == api.Crawling:
		return "Crawling", "note"
	case status.Held != nil:
		return "Held", "warning"
	case status.State == api.Failed:
		return "Failed", "error"
	case !HasCopy(status):
		return "Nothing stored", "warning"
	case status.Doubted > 0:
		return "Partly stale", "warning"
	}
	return "Ready", "good"
}

// Exports links to a channel of the instance in the other formats. The instance names each file.
func Exports(id string) *ui.Node {
	links := ui.El("span exports")
	for _, format := range []string{"Atom", "OPML", "CDF", "Netcaster", "WARC"} {
		links.Add(ui.Say("a", format).Attr("href", instance.ChannelPath(id)+"/export/"+strings.ToLower(format)).Flag("download", true))
	}
	// These two are always sent as downloads, so that a refusal can be shown as a page.
	return links.Add(ui.Say("a", "Book (EPUB)").Attr("href", instance.ChannelPath(id)+"/export/epub"),
		ui.Say("a", "Kiwix archive (ZIM)").Attr("href", instance.ChannelPath(id)+"/export/zim"))
}

// Passages shows the places where a page's words have changed.
func Passages(passages []api.Passage) *ui.Node {
	all := ui.El("div stack")
	for _, passage := range passages {
		text := ui.El("p")
		for _, run := range passage.Runs {
			text.Add(ui.Say(cmp.Or(map[string]string{api.RunAdded: "ins", api.RunRemoved: "del"}[run.Change], "span"), run.Text))
		}
		all.Add(ui.El("div passage", ui.If(passage.Heading != "", ui.Say("h3", passage.Heading)), text))
	}
	return all
}
