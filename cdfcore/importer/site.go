package importer

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"net/netip"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/site"
	"github.com/channelbar/channelbar/cdfcore/importer/sitemap"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/scope"
)

// bytesPerListed is how much sitemap is read for each URL that the crawl may store.
const bytesPerListed = 512

// asSite leaves the site's pages for the crawl to find, and adds those that only a sitemap names.
func (u *update) asSite(page *openPage) (*Result, error) {
	within, err := scope.New(page.address, u.request.Include, u.request.Exclude)
	if err != nil {
		return nil, err
	}
	folder, _ := weburl.Parse(page.address.Origin() + within.Folder())
	fewLinks := page.Find("a[href]").Length() <= 1
	cover := site.Cover(page.Document, page.address.WithoutFragment())
	// Later on, the crawl knows better what to make of such a page.
	if u.last.Format == "" && fewLinks && errorTitle.MatchString(cover.Title) {
		return nil, page.refusal
	}
	iconErr := u.findIcon(cover, folder)
	listed, err := u.listedPages(folder, within)
	if err = cmp.Or(iconErr, err); err != nil {
		return nil, err
	}
	u.next.Site = true
	u.reading.Site = &source.Site{Folder: folder.String(), Chosen: u.request.As != "", Listed: listed, Contents: contents(*cover, folder)}
	return &Result{Channel: cover, Format: Page, URL: cover.URL, Notes: page.notes}, nil
}

func contents(cover cdfcore.Channel, folder weburl.URL) func(iter.Seq[source.Page]) *cdfcore.Channel {
	return func(pages iter.Seq[source.Page]) *cdfcore.Channel { return site.Contents(cover, folder, pages) }
}

// findIcon looks, once, where browsers do for the icon of a site that names none.
func (u *update) findIcon(cover *cdfcore.Channel, folder weburl.URL) error {
	if cover.Logo(cdfcore.LogoIcon) != "" {
		return nil
	}
	usual := folder.Origin() + "/favicon.ico"
	if u.next.Favicon = u.last.Favicon; u.next.Favicon == nil {
		file, err := u.Fetch(usual)
		if errors.Is(err, source.ErrPending) {
			return err
		}
		if !source.Temporary(err) {
			u.next.Favicon = new(err == nil && len(file.Body) > 0 && !strings.Contains(file.ContentType, "html"))
		}
	}
	if u.next.Favicon != nil && *u.next.Favicon {
		cover.Logos = append(cover.Logos, cdfcore.Logo{URL: usual, Style: cdfcore.LogoIcon})
	}
	return nil
}

var errEnough = errors.New("as many pages are listed as can be stored")

// listedPages reads the sitemaps that robots.txt names, and those at the usual places. None of them can fail the update.
func (u *update) listedPages(folder weburl.URL, within *scope.Scope) (listed []source.Listed, err error) {
	named, err := u.origin.Sitemaps(folder.String())
	if err != nil {
		return nil, err
	}
	guesses := []string{folder.String() + "sitemap.xml"}
	if len(named) == 0 {
		guesses = append(guesses, folder.Origin()+"/sitemap.xml")
	}
	var addresses []weburl.URL
	for _, url := range slices.Concat(guesses, named[:min(len(named), MaxSitemaps/2)]) {
		if address, err := folder.Resolve(url); err == nil && address.IsWeb() {
			addresses = append(addresses, address.WithoutUserinfo())
		}
	}
	// One more than can be stored lets the crawl say that some are missing.
	most, urlBytes := cmp.Or(u.request.MaxURLs, sitemap.MaxURLs)+1, 0
	walk := sitemapWalk{options: Options{Fetch: u.sitemapFetcher(folder)}, maxSize: max(maxIndexSize, most*bytesPerListed), seen: map[weburl.URL]bool{}}
	walk.take = func(entries []sitemap.Entry) error {
		for _, entry := range entries {
			if url := entry.URL.WithoutFragment().String(); within.Contains(url) {
				listed, urlBytes = append(listed, source.Listed{URL: url, Modified: entry.LastMod, Settled: entry.Settled}), urlBytes+len(url)
			}
			if len(listed) == most || urlBytes > most*bytesPerListed/2 {
				return errEnough
			}
		}
		return nil
	}
	var fault string
	walk.fault = func(address weburl.URL, cause error) error {
		guessed := slices.Contains(guesses, address.String()) && !slices.Contains(named, address.String())
		if !errors.Is(cause, errPublicHost) && (!guessed || u.last.HadItems && source.Temporary(cause)) {
			fault = cmp.Or(fault, fmt.Sprintf("%s: %s", address, strings.TrimSuffix(cause.Error(), ".")))
		}
		return nil
	}
	switch err := walk.follow(addresses); {
	case errors.Is(err, source.ErrPending):
		return nil, err
	case err != nil && !errors.Is(err, errEnough):
		fault = err.Error()
	}
	if fault != "" {
		u.reading.Notes = append(u.reading.Notes, "Pages that only a sitemap names may be missing, as one was not read ("+fault+").")
	}
	if u.last.Site && u.last.HadItems && (fault != "" || len(listed) == 0) {
		listed = append(listed, u.earlierPages(within, listed)...)
	}
	u.next.HadItems = len(listed) > 0
	return listed, nil
}

var errPublicHost = errors.New("it is on another host")

// sitemapFetcher keeps to the site's host if that has no public name: a site that is tried out
// on one's own machine still names the sitemaps of its published self.
func (u *update) sitemapFetcher(folder weburl.URL) func(string) (*File, error) {
	_, notNumeric := netip.ParseAddr(folder.Hostname())
	public := notNumeric != nil && strings.Contains(folder.Hostname(), ".")
	return func(url string) (*File, error) {
		if address, _ := weburl.Parse(url); !public && address.Hostname() != folder.Hostname() {
			return nil, errPublicHost
		}
		return u.Fetch(url)
	}
}

// earlierPages stand in for a sitemap that has gone, so that the pages that only it named stay as long as they answer.
func (u *update) earlierPages(within *scope.Scope, listed []source.Listed) (earlier []source.Listed) {
	previous := u.origin.Previous()
	if previous == nil {
		return nil
	}
	known := make(map[string]bool, len(listed))
	for _, page := range listed {
		known[page.URL] = true
	}
	for node := range previous.All {
		if node.URL != "" && !known[node.URL] && within.Contains(node.URL) {
			earlier = append(earlier, source.Listed{URL: node.URL})
		}
	}
	return earlier
}
