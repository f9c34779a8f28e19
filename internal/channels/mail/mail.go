// Package mail writes the message that tells the owner what an update changed.
package mail

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	message "github.com/emersion/go-message/mail"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// MaxPageBytes is the largest page that is mailed; for a larger one only the changes are.
const MaxPageBytes = 1 << 20

const (
	listedPerSection = 50
	longestTitle     = 120
)

// Update is one published snapshot.
type Update struct {
	Channel  *cdfcore.Channel
	Manifest *snapshot.Manifest
	// Page is the channel's USAGE="Email" page, or nil to send only the list of changes.
	Page *links.Document
}

// Changed reports whether anything was added, changed or removed, and did not merely go stale or recover.
func Changed(manifest *snapshot.Manifest) bool {
	for _, entry := range manifest.Entries {
		if entry.State == snapshot.StateNew || entry.State == snapshot.StateChanged {
			return true
		}
	}
	return len(manifest.Removed) > 0
}

// PageURL is the address of the channel's page for mailing, or "".
func PageURL(channel *cdfcore.Channel) string {
	for node := range channel.All {
		if node.Has(cdfcore.UsageEmail) {
			return node.URL
		}
		for _, software := range node.Packages {
			if slices.Contains(software.Usages, cdfcore.UsageEmail) {
				return software.URL
			}
		}
	}
	return ""
}

// Compose gives the whole message, headers included.
func (u Update) Compose(from, to *message.Address) ([]byte, error) {
	summary, details := u.changes()
	var header message.Header
	header.SetAddressList("From", []*message.Address{from})
	header.SetAddressList("To", []*message.Address{to})
	header.SetSubject(oneLine(cmp.Or(u.Channel.Title, u.Manifest.URL)) + ": " + summary)
	header.SetDate(u.Manifest.CrawledAt)
	header.SetMessageID(u.Manifest.ID + "." + u.Manifest.Snapshot + from.Address[strings.LastIndexByte(from.Address, '@'):])
	header.Set("Auto-Submitted", "auto-generated")

	var out bytes.Buffer
	parts, err := message.CreateInlineWriter(&out, header)
	if err != nil {
		return nil, err
	}
	err = addPart(parts, "text/plain", []byte(details))
	if u.Page != nil {
		err = errors.Join(err, addPart(parts, "text/html", withWholeURLs(*u.Page)))
	}
	err = errors.Join(err, parts.Close())
	return out.Bytes(), err
}

func addPart(parts *message.InlineWriter, mediaType string, body []byte) error {
	var header message.InlineHeader
	header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	part, err := parts.CreatePart(header)
	if err != nil {
		return err
	}
	_, err = part.Write(body)
	return errors.Join(err, part.Close())
}

// withWholeURLs points the page's links and images at the live site, since a mail has no address of its own.
func withWholeURLs(page links.Document) []byte {
	page.Body = links.Rewrite(page, links.Options{Mode: links.Served, Map: func(link links.Link) string {
		return cmp.Or(link.URL.String(), links.Blocked)
	}}).Body
	return page.UTF8()
}

func (u Update) changes() (summary, details string) {
	titles := map[string]string{}
	for node := range u.Channel.All {
		titles[node.URL] = cmp.Or(titles[node.URL], node.Title)
	}
	byState := map[snapshot.State][]string{"removed": u.Manifest.Removed}
	for _, entry := range u.Manifest.Entries {
		byState[entry.State] = append(byState[entry.State], entry.URL)
	}
	var counts []string
	var text strings.Builder
	for _, state := range []snapshot.State{snapshot.StateNew, snapshot.StateChanged, "removed"} {
		urls := byState[state]
		if len(urls) == 0 {
			continue
		}
		counts = append(counts, fmt.Sprint(len(urls), " ", state))
		fmt.Fprintf(&text, "%s:\n\n", counts[len(counts)-1])
		for _, url := range urls[:min(len(urls), listedPerSection)] {
			if title := oneLine(titles[url]); title != "" {
				fmt.Fprintf(&text, "  %s\n", title)
			}
			fmt.Fprintf(&text, "  %s\n\n", url)
		}
		if more := len(urls) - listedPerSection; more > 0 {
			fmt.Fprintf(&text, "  and %d more\n\n", more)
		}
	}
	fmt.Fprintf(&text, "Sent by your Channelbar for %s\nYou can turn this mail off in its guide.\n", u.Manifest.URL)
	return english.WordSeries(counts, "and"), text.String()
}

func oneLine(title string) string {
	letters := []rune(syntax.Collapse(title))
	if len(letters) > longestTitle {
		return string(letters[:longestTitle]) + "…"
	}
	return string(letters)
}
