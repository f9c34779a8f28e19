package guidepage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// examples bounds the URLs that are shown for one reason. The manifest has the rest.
const examples = 50

// copyTab is what the copy's manifest says is missing or stale.
type copyTab struct {
	// snapshot is empty until the manifest has been read.
	snapshot       string
	asked          bool
	complete       bool
	skipped, stale map[manifest.Reason]*group
}

// group is the URLs that have one reason.
type group struct {
	count    int
	examples []manifest.Skip
}

func addTo(groups map[manifest.Reason]*group, skip manifest.Skip) {
	if groups[skip.Reason] == nil {
		groups[skip.Reason] = &group{}
	}
	found := groups[skip.Reason]
	if found.count++; found.count <= examples {
		found.examples = append(found.examples, skip)
	}
}

func (c *channelPage) loadCopy(status api.Status) error {
	if status.Snapshot == c.copy.snapshot || status.Entries > parts.QuickManifest && !c.copy.asked {
		return nil
	}
	listed, err := c.reader.Instance.Manifest(c.id)
	if err != nil {
		return err
	}
	skipped, stale := map[manifest.Reason]*group{}, map[manifest.Reason]*group{}
	for _, skip := range listed.Skipped {
		addTo(skipped, skip)
	}
	for reason, count := range listed.SkippedCounts {
		skipped[reason] = &group{count, cmp.Or(skipped[reason], &group{}).examples}
	}
	for _, entry := range listed.Entries {
		if entry.State == manifest.StateStale {
			addTo(stale, manifest.Skip{URL: entry.URL, Reason: entry.Reason})
		}
	}
	c.copy = copyTab{snapshot: listed.Snapshot, complete: listed.Complete, skipped: skipped, stale: stale}
	return nil
}

func (c *channelPage) actOnCopy(status api.Status, action, _ string) error {
	c.copy.asked = action == "read-manifest"
	return c.loadCopy(status)
}

func (c *channelPage) copyContent(status api.Status) *ui.Node {
	if status.Snapshot == "" {
		return ui.Say("p muted", "There is no copy yet.")
	}
	notices := ui.El("ul sentences")
	for _, notice := range status.Notices {
		notices.Add(ui.Say("li", notice))
	}
	content := ui.El("div stack sections", ui.El("section stack slot"))
	if len(status.Notices) > 0 {
		content.Children[0].Add(ui.Say("h2", "Notices from the last update"), notices)
	}
	missing := ui.El("section stack", ui.Say("h2", "What is left out"))
	switch {
	case c.copy.snapshot == "" || c.copy.snapshot != status.Snapshot && status.Entries > parts.QuickManifest:
		missing.Add(ui.El("p", ui.Button("button", "Read the list of "+words.Count(status.Entries, "file"), "read-manifest", "")))
	case !c.copy.complete:
		missing.Add(parts.Notice("warning", "the copy is not complete: a failure or a limit has left something out or stale"))
		missing.Add(reasons(c.copy.stale, "kept from an earlier update")...).Add(reasons(c.copy.skipped, "left out")...)
	case len(c.copy.skipped) > 0:
		missing.Add(ui.Say("p muted", "Nothing is missing through a failure or a limit.")).Add(reasons(c.copy.skipped, "left out")...)
	default:
		missing.Add(ui.Say("p muted", "Nothing."))
	}
	exports := parts.Exports(c.id).Add(ui.Say("a", "Manifest").Attr("href", instance.ChannelPath(c.id)+"/manifest").Attr("download", "manifest.json"))
	return content.Add(missing, ui.El("section stack", ui.Say("h2", "Download it"), exports))
}

// reasons puts failures and limits before rules.
func reasons(groups map[manifest.Reason]*group, fate string) (nodes []*ui.Node) {
	rank := func(reason manifest.Reason) string { return strconv.FormatBool(!reason.Incomplete()) + string(reason) }
	for _, reason := range slices.SortedFunc(maps.Keys(groups), func(a, b manifest.Reason) int { return cmp.Compare(rank(a), rank(b)) }) {
		found, list := groups[reason], ui.El("ul addresses")
		for _, skip := range found.examples {
			list.Add(ui.El("li", ui.Link(skip.URL, skip.URL), ui.If(skip.Via != "", ui.Say("span muted", " from "+skip.Via))))
		}
		if rest := found.count - len(found.examples); rest > 0 {
			list.Add(ui.Say("li muted", "and "+words.Number(rest)+" more"))
		}
		summary := ui.El("summary", ui.Say("strong", words.Number(found.count)+" "+fate+". "), ui.Text(cmp.Or(reason.Sentence(), string(reason))))
		nodes = append(nodes, ui.El("details", summary, list).Attr("data-key", fate+string(reason)))
	}
	return nodes
}
