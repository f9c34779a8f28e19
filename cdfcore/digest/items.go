package digest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// MaxPages is how many pages of one channel are read for text that the channel lacks. The newest items come first.
const MaxPages = 200

// Pages knows the pages that a channel lists.
type Pages interface {
	// Locate tells where a page is stored and when it last changed. It returns zeros for what it does not know.
	Locate(url string) (copy string, changed time.Time)
	// Read returns the text of each page, in order. A page that cannot be had has none.
	Read(urls []string) []Text
}

// Text is what a page says of itself.
type Text struct {
	Title, Summary string
}

// Items lists a channel's headlines in file order: its listed items, and the pages of subchannels
// that hold nothing else. It also counts the items whose pages went unread because of MaxPages.
// Pages may be nil.
func Items(channelURL string, channel *cdfcore.Channel, pages Pages) (items []Item, unread int) {
	items = list(channelURL, channel)
	if pages != nil {
		unread = complete(items, pages)
	}
	for i := range items {
		items[i].Title = cmp.Or(items[i].Title, items[i].URL)
	}
	return items, unread
}

func list(channelURL string, channel *cdfcore.Channel) []Item {
	l := lister{template: Item{Channel: channelURL, ChannelTitle: repeatable(cmp.Or(channel.Title, channelURL))}}
	count := 0
	for range channel.All {
		count++
	}
	l.items = make([]Item, 0, count)
	l.addChildren(&channel.Node, "")
	return identify(channelURL, l.items)
}

type lister struct {
	template Item
	items    []Item
}

func (l *lister) addChildren(parent *cdfcore.Node, section string) {
	for _, node := range parent.Children {
		if !node.Listed() {
			continue
		}
		if slices.ContainsFunc(node.Children, (*cdfcore.Node).Listed) {
			l.addChildren(node, repeatable(subsection(section, repeatable(node.Title))))
			continue
		}
		item := l.template
		item.Section, item.Title, item.Summary, item.Date = section, node.Title, node.Abstract, node.LastMod
		if item.URL = PublicURL(node.URL); item.URL != "" {
			l.items = append(l.items, item)
		}
	}
}

// repeatable shortens a text that every item of a section or channel carries.
func repeatable(text string) string {
	const longest = 200
	if len(text) <= longest {
		return text
	}
	return plain.Line(text, longest)
}

func subsection(section, title string) string {
	if section == "" || title == "" {
		return section + title
	}
	return section + " / " + title
}

// identify gives each item its ID and drops repeats. The URL identifies an item, so that it
// survives a new title, unless several titles share it, as on a page of notices.
func identify(channelURL string, items []Item) []Item {
	titles := make(map[string]string, len(items))
	shared := map[string]bool{}
	for _, item := range items {
		if title, seen := titles[item.URL]; !seen {
			titles[item.URL] = item.Title
		} else if title != item.Title {
			shared[item.URL] = true
		}
	}
	seen := make(map[[8]byte]bool, len(items))
	unique := items[:0]
	var key []byte
	ofChannel := sha256.New()
	_, _ = ofChannel.Write([]byte(channelURL + "\n"))
	for _, item := range items {
		if key = append(key[:0], item.URL...); shared[item.URL] {
			key = append(append(key, '\n'), item.Title...)
		}
		sum, _ := ofChannel.(hash.Cloner).Clone()
		_, _ = sum.Write(key)
		if id := [8]byte(sum.Sum(key[:0])); !seen[id] {
			seen[id] = true
			// The letter keeps a spreadsheet from reading an ID such as 1234e5 as a number.
			item.ID = "i" + hex.EncodeToString(id[:])
			unique = append(unique, item)
		}
	}
	return unique
}

// complete fills in from the pages what the channel does not say.
func complete(items []Item, pages Pages) (unread int) {
	lacking, unread := lackingText(items)
	urls := make([]string, len(lacking))
	for i, item := range lacking {
		urls[i] = item.URL
	}
	for i, text := range pages.Read(urls) {
		item := lacking[i]
		item.Title, item.Summary = cmp.Or(item.Title, text.Title), cmp.Or(item.Summary, text.Summary)
	}
	for i := range items {
		item := &items[i]
		var changed time.Time
		if item.Copy, changed = pages.Locate(item.URL); item.Date.IsZero() {
			item.Date = changed
		}
	}
	return unread
}

// lackingText picks the newest items that have no title or no summary, and counts those past MaxPages.
func lackingText(items []Item) (lacking []*Item, rest int) {
	for i := range items {
		if items[i].Title == "" || items[i].Summary == "" {
			lacking = append(lacking, &items[i])
		}
	}
	slices.SortStableFunc(lacking, newestFirst)
	return lacking[:min(len(lacking), MaxPages)], max(0, len(lacking)-MaxPages)
}

// Wanted is the set of URLs whose pages a digest of the channel would read.
func Wanted(channel *cdfcore.Channel) map[string]bool {
	lacking, _ := lackingText(list("", channel))
	wanted := make(map[string]bool, len(lacking))
	for _, item := range lacking {
		wanted[item.URL] = true
	}
	return wanted
}

// PublicURL is a channel's URL as it may be passed on to others: without a name and password, and
// empty unless its scheme is one that CDF allows. A relative URL stays as it is.
func PublicURL(raw string) string {
	address, err := weburl.Parse(raw)
	if err != nil {
		// An "@" before the path may follow a password, and a ":" there a scheme.
		if start, _, _ := strings.Cut(strings.TrimLeft(raw, `/\`), "/"); strings.ContainsAny(start, ":@") {
			return ""
		}
		return raw
	}
	if !address.IsWeb() && address.Scheme() != "ftp" {
		return ""
	}
	return address.WithoutUserinfo().String()
}
