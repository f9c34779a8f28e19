// Package site makes a channel of a web page or a folder of them, as Microsoft's channel wizards did.
package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/pace"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/discover"
	"github.com/channelbar/channelbar/internal/core/plain"
	"github.com/channelbar/channelbar/internal/core/summary"
)

// nowhere stands for the address of a page that has none, so that its links can be resolved.
const nowhere = "http://nowhere.invalid/"

// place is where a page is, or is made out to be.
type place struct {
	weburl.URL
	// folder is what to take off a URL to make it relative again, if the place is made up.
	folder string
}

func placeOf(address weburl.URL) place {
	if !address.IsZero() {
		return place{URL: address}
	}
	// The extra levels keep "../a.html" apart from "a.html".
	folder := nowhere + strings.Repeat("-/", 16)
	address, _ = weburl.Parse(folder)
	return place{address, folder}
}

// href is how a channel file beside the page refers to the target.
func (p place) href(target weburl.URL) string {
	href := target.WithoutUserinfo().String()
	if p.folder == "" || !strings.HasPrefix(href, nowhere) {
		return href
	}
	up := ""
	for folder := p.folder; folder != nowhere; folder, up = strings.TrimSuffix(folder, "-/"), up+"../" {
		if rest, ok := strings.CutPrefix(href, folder); ok {
			if first, _, _ := strings.Cut(rest, "/"); up == "" && (rest == "" || strings.Contains(first, ":")) {
				up = "./"
			}
			return up + rest
		}
	}
	return strings.TrimPrefix(href, strings.TrimSuffix(nowhere, "/"))
}

// maxURLBytes bounds a page's links once they are whole: a long base is repeated in each.
const maxURLBytes = 6 << 20

// Cover is a channel that has only the page, with its title, abstract and logos.
// It may remove what is not the article from the page.
func Cover(page *goquery.Document, address weburl.URL) *cdfcore.Channel {
	here := placeOf(address)
	channel := &cdfcore.Channel{Node: cdfcore.Node{
		Kind:     cdfcore.KindChannel,
		URL:      address.String(),
		Title:    cmp.Or(summary.Title(page), address.Host(), "Untitled page"),
		Logos:    logos(page, discover.Base(page, here.URL), here),
		Schedule: pace.Every(schedule.Day),
	}}
	channel.Abstract = summary.Summary(page)
	return channel
}

// Page makes the page a channel's cover, and an item of each page on the same host that it links
// to or frames. Without an address, relative links stay relative. It is not whole if the links pass 6 MiB.
func Page(page *goquery.Document, address weburl.URL) (channel *cdfcore.Channel, whole bool) {
	here := placeOf(address)
	items, whole := linkedPages(page, discover.Base(page, here.URL), here)
	channel = Cover(page, address)
	channel.Children = items
	// The links of a frameset are in its frames.
	if page.Find("frameset").Length() > 0 {
		channel.Level = 1
	}
	return channel, whole
}

func linkedPages(page *goquery.Document, base weburl.URL, here place) (items []*cdfcore.Node, whole bool) {
	urlBytes := 0
	byURL := map[weburl.URL]*cdfcore.Node{here.WithoutFragment(): {}}
	sameSite := siteOf(page, base, here)
	for _, link := range page.Find("a[href], area[href], frame[src]").EachIter() {
		target, err := base.Resolve(link.AttrOr("href", link.AttrOr("src", "")))
		if urlBytes += len(target.String()); urlBytes > maxURLBytes {
			return items, false
		}
		if target = target.WithoutFragment(); err != nil || !target.IsWeb() || !sameSite(target) || hasRel(link, "nofollow") {
			continue
		}
		item := byURL[target]
		if item == nil {
			item = &cdfcore.Node{Kind: cdfcore.KindItem, URL: here.href(target)}
			if isDownload(target) {
				item.Precache = cdfcore.PrecacheNo
			}
			byURL[target], items = item, append(items, item)
		}
		// A teaser's picture and its "read more" often link to the same page as its headline.
		if label := linkLabel(link); len(label) > len(item.Title) {
			item.Title = label
		}
	}
	for target, item := range byURL {
		if item.Title == "" {
			item.Title = cmp.Or(fold.Title(path.Base(target.Path())), target.Host())
		}
	}
	return items, true
}

// siteOf tells the page's own site. A saved page has no address, but may say where it came from.
func siteOf(page *goquery.Document, base weburl.URL, here place) func(weburl.URL) bool {
	hosts := []string{here.Host(), base.Host()}
	if canonical, err := weburl.Parse(page.Find("link[rel=canonical]").AttrOr("href", "")); err == nil && here.folder != "" {
		hosts = append(hosts, canonical.Host())
	}
	return func(target weburl.URL) bool { return slices.Contains(hosts, target.Host()) }
}

func linkLabel(link *goquery.Selection) string {
	if text := plain.FromNodes(link.Nodes, plain.TitleLength); text != "" {
		return text
	}
	return plain.Line(cmp.Or(link.AttrOr("title", ""), link.AttrOr("aria-label", ""), link.AttrOr("alt", ""),
		link.Find("img").AttrOr("alt", "")), plain.TitleLength)
}

// isDownload tells the files that are listed but not worth copying unasked.
func isDownload(target weburl.URL) bool {
	return slices.Contains([]string{".zip", ".gz", ".xz", ".7z", ".exe", ".msi", ".dmg", ".iso", ".cab", ".mp3", ".mp4", ".mov", ".avi"},
		strings.ToLower(path.Ext(target.Path())))
}

func hasRel(link *goquery.Selection, rel string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(link.AttrOr("rel", ""))), rel)
}

func logos(page *goquery.Document, base weburl.URL, here place) (found []cdfcore.Logo) {
	icon := page.Find("link[href]").FilterFunction(func(_ int, link *goquery.Selection) bool { return hasRel(link, "icon") })
	for _, logo := range []cdfcore.Logo{
		{URL: icon.AttrOr("href", ""), Style: cdfcore.LogoIcon},
		{URL: summary.Meta(page, "og:image"), Style: cdfcore.LogoImage},
	} {
		if target, err := base.Resolve(logo.URL); logo.URL != "" && err == nil && target.IsWeb() {
			found = append(found, cdfcore.Logo{URL: here.href(target), Style: logo.Style})
		}
	}
	return found
}
