package mail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/history"
)

const (
	listedPerSection = 50
	longestTitle     = 120
	quotedPages      = 20
	quotedPerPage    = 3
	longestRun       = 300
)

// Update is one published snapshot.
type Update struct {
	Store snapshot.Getter
	// Before is nil for a channel's first snapshot.
	Before, After *snapshot.Snapshot
}

// item is a line of a section, and what is said under it.
type item struct{ url, note string }

// Message tells what a reader would notice. It is nil if that is nothing: minor changes, and entries
// that went stale or recovered, are no news.
func (u Update) Message() (*Message, *cdfcore.Channel, error) {
	manifest, err := u.After.Manifest(u.Store)
	if err != nil {
		return nil, nil, err
	}
	channel, err := u.After.Channel(u.Store)
	if err != nil {
		return nil, nil, err
	}
	sections, titles := map[string][]item{}, titlesIn(channel)
	for _, entry := range manifest.Entries {
		if !entry.Minor && (entry.State == snapshot.StateNew || entry.State == snapshot.StateChanged) {
			sections[string(entry.State)] = append(sections[string(entry.State)], item{url: entry.URL})
		}
	}
	for _, url := range manifest.Removed {
		sections["removed"] = append(sections["removed"], item{url: url})
	}
	if u.Before != nil {
		u.compareListings(channel, titles, sections)
		for i := range sections["changed"][:min(len(sections["changed"]), quotedPages)] {
			sections["changed"][i].note = u.quote(sections["changed"][i].url)
		}
	}
	var counts []string
	var text strings.Builder
	for _, name := range []string{"new", "changed", "removed", "renamed", "newly listed"} {
		if items := sections[name]; len(items) > 0 {
			counts = append(counts, fmt.Sprint(len(items), " ", name))
			writeSection(&text, counts[len(counts)-1], items, titles)
		}
	}
	if counts == nil {
		return nil, channel, nil
	}
	return &Message{
		ID: manifest.ID + "." + manifest.Snapshot, Date: manifest.CrawledAt, Text: text.String() + signature(manifest.URL),
		Subject: oneLine(cmp.Or(channel.Title, manifest.URL)) + ": " + english.WordSeries(counts, "and"),
	}, channel, nil
}

func titlesIn(channel *cdfcore.Channel) map[string]string {
	titles := map[string]string{}
	for node := range channel.All {
		if node.URL != "" {
			titles[node.URL] = cmp.Or(titles[node.URL], oneLine(node.Title))
		}
	}
	return titles
}

// compareListings adds what changed in the channel itself, and the titles of what has left it.
func (u Update) compareListings(channel *cdfcore.Channel, titles map[string]string, sections map[string][]item) {
	earlier, err := u.Before.Channel(u.Store)
	if err != nil {
		return // The rest of the mail is worth having without it.
	}
	before, told := titlesIn(earlier), map[string]bool{"": true}
	for _, item := range sections["new"] {
		told[item.url] = true
	}
	for node := range channel.All {
		switch old, listed := before[node.URL]; {
		case told[node.URL] || told[weburl.StripFragment(node.URL)]:
		case !listed:
			sections["newly listed"] = append(sections["newly listed"], item{url: node.URL})
		case old != titles[node.URL] && old != "":
			sections["renamed"] = append(sections["renamed"], item{node.URL, "It was called: " + old})
		}
		told[node.URL] = true
	}
	for _, item := range sections["removed"] {
		titles[item.url] = cmp.Or(titles[item.url], before[item.url])
	}
}

// quote gives a page's first changed passages, a line each, or "" if they cannot be had.
func (u Update) quote(url string) string {
	before, _ := u.Before.Find(u.Store, url)
	after, _ := u.After.Find(u.Store, url)
	if before == nil || after == nil {
		return ""
	}
	diff, _ := history.Compare(u.Store, snapshot.Change{Before: before, After: after}, MaxPageBytes)
	var lines []string
	for _, passage := range diff.Passages[:min(len(diff.Passages), quotedPerPage)] {
		const mostRuns = 20
		if len(passage.Runs) > mostRuns {
			passage.Runs = append(slices.Clip(passage.Runs[:mostRuns]), api.Run{Text: "…"})
		}
		for i, run := range passage.Runs {
			passage.Runs[i].Text = cut(run.Text, longestRun)
		}
		lines = append(lines, "> "+syntax.Collapse(history.Marked(passage, nil)))
	}
	if more := len(diff.Passages) - quotedPerPage; more > 0 {
		lines = append(lines, "and "+english.Plural(more, "more passage", ""))
	}
	return strings.Join(lines, "\n  ")
}

func writeSection(text *strings.Builder, heading string, items []item, titles map[string]string) {
	fmt.Fprintf(text, "%s:\n\n", heading)
	for _, item := range items[:min(len(items), listedPerSection)] {
		for _, line := range [...]string{titles[item.url], item.url, item.note} {
			if line != "" {
				fmt.Fprintf(text, "  %s\n", line)
			}
		}
		text.WriteString("\n")
	}
	if more := len(items) - listedPerSection; more > 0 {
		fmt.Fprintf(text, "  and %d more\n\n", more)
	}
}

// Held tells of an update that was not published.
func Held(status api.Status) *Message {
	held := status.Held
	next := "It is published only if you accept it in the guide. If the site recovers first, there is nothing to do."
	if !held.AcceptAt.IsZero() {
		next = "You can accept it in the guide. If the site stays as it is, it is accepted on " + held.AcceptAt.UTC().Format("2 January 2006") + "."
	}
	return &Message{
		ID: fmt.Sprint(status.ID, ".held-", held.Since.Unix()), Date: held.Since,
		Subject: oneLine(cmp.Or(status.Title, status.URL)) + ": an update is held",
		Text:    held.Reason + "\n\nYour copy is as it was. " + next + "\n\n" + signature(status.URL),
	}
}

func signature(url string) string {
	return "Sent by your Channelbar for " + url + "\nYou can turn this mail off in its guide.\n"
}

func oneLine(title string) string { return cut(syntax.Collapse(title), longestTitle) }

func cut(text string, longest int) string {
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return text
}
