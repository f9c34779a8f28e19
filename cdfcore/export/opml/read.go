package opml

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// maxFolderDepth bounds what each subscription repeats. Deeper folders join the last one.
const maxFolderDepth = 8

type outline struct {
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []outline  `xml:",any"`
}

// attr ignores case, since programs write xmlUrl, xmlURL and xmlurl.
func (o outline) attr(name string) string {
	for _, attr := range o.Attrs {
		if strings.EqualFold(attr.Name.Local, name) {
			return strings.TrimSpace(attr.Value)
		}
	}
	return ""
}

// ReadList reads the subscriptions of any feed reader's list, in order and without repeats.
func ReadList(data []byte) ([]api.Subscription, error) {
	if len(data) > cdfcore.MaxSize {
		return nil, fmt.Errorf("%w: an OPML list may have at most %d MiB", cdfcore.ErrTooLarge, cdfcore.MaxSize>>20)
	}
	text, err := xmlread.Decode(data, cdfcore.Options{})
	if err != nil {
		return nil, err
	}
	if xmlread.Root(text) != "opml" {
		return nil, errors.New("this is not an OPML list: it does not start with an <opml> element")
	}
	var root outline
	if err := xmlread.Unmarshal(text, &root); err != nil {
		return nil, fmt.Errorf("the OPML list %w", err)
	}
	subscriptions := root.collect(nil, nil, map[string]bool{})
	if len(subscriptions) == 0 {
		return nil, errors.New("the OPML list has no subscriptions: no outline has an http or https xmlUrl")
	}
	return subscriptions, nil
}

func (o outline) collect(found []api.Subscription, folder []string, seen map[string]bool) []api.Subscription {
	address, name := webURL(o.attr("xmlUrl")), cmp.Or(o.attr("text"), o.attr("title"))
	switch {
	case address == "" && name != "" && len(folder) < maxFolderDepth:
		folder = append(slices.Clip(folder), name)
	case address != "" && !seen[address]:
		seen[address] = true
		minutes, _ := strconv.Atoi(o.attr("intervalMinutes"))
		found = append(found, api.Subscription{
			Title: name, URL: address, SiteURL: webURL(o.attr("htmlUrl")), Folder: folder,
			Mode: o.attr("mode"), IntervalMinutes: max(minutes, 0),
		})
	}
	for _, child := range o.Children {
		found = child.collect(found, folder, seen)
	}
	return found
}

// webURL also reads the feed: scheme, which older programs put before or in place of http:.
func webURL(raw string) string {
	if rest, ok := strings.CutPrefix(raw, "feed:"); ok {
		if raw = rest; strings.HasPrefix(rest, "//") {
			raw = "http:" + rest
		}
	}
	if address, err := weburl.Parse(raw); err == nil && address.IsWeb() {
		return address.String()
	}
	return ""
}
