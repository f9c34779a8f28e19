package site

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// A generator writes every file anew, so a file's date says nothing. The channel file therefore ends
// with a comment that has, for each page, a digest of its text and the date that it was given.
const (
	datesOpen  = "<!-- channelbar dates: for each page, a digest of its name and text, and its LASTMOD\n"
	datesClose = "-->\n"
	dateLayout = "200601021504"
)

// digest is of a page's name, and of its text.
type digest struct{ name, text string }

func digestOf(name string, page pagetext.Page) digest {
	short := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return hex.EncodeToString(sum[:5])
	}
	return digest{short(name), short(strings.Join(append([]string{page.Title, page.Text()}, page.Images...), "\n"))}
}

// HasDates reports whether a channel file was made from a folder, and so has what KeepDates needs.
func HasDates(file string) bool { return strings.Contains(file, strings.TrimSpace(datesOpen)) }

// KeepDates gives each page whose text is as it was in the previous channel file the date that it had
// there, and each that has changed a later one. It reports whether that file could tell.
func (l *Listing) KeepDates(previous string, now time.Time) bool {
	_, lines, found := strings.Cut(previous, strings.TrimSpace(datesOpen))
	type earlier struct {
		text string
		date time.Time
	}
	pages := map[string]earlier{}
	for line := range strings.Lines(lines) {
		if parts := strings.Fields(line); len(parts) == 3 {
			date, _ := time.Parse(dateLayout, parts[2])
			pages[parts[0]] = earlier{parts[1], date}
		}
	}
	for node, digest := range l.digests {
		switch before, known := pages[digest.name]; {
		case known && before.text == digest.text:
			node.LastMod = before.date
		case known && !node.LastMod.After(before.date):
			node.LastMod = slices.MaxFunc([]time.Time{now.UTC().Truncate(time.Minute), before.date.Add(time.Minute)}, time.Time.Compare)
		}
	}
	return found
}

// Dates is the comment that KeepDates reads, to be written after the channel.
func (l *Listing) Dates() string {
	var lines []string
	for node := range l.Channel.All {
		if digest, isPage := l.digests[node]; isPage {
			lines = append(lines, digest.name+" "+digest.text+" "+node.LastMod.Format(dateLayout)+"\n")
		}
	}
	return datesOpen + strings.Join(lines, "") + datesClose
}
