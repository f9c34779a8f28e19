// Package online visits a channel's site, to give lint what its live rules need.
package online

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
	"github.com/channelbar/channelbar/native"
)

// Visit crawls the document's channel as a subscriber would, robots.txt included, and keeps nothing.
// The address is where the file is published, with any name and password; it may be empty.
func Visit(ctx context.Context, doc *cdfcore.Document, address string) (*lint.Live, error) {
	live := &lint.Live{Resources: map[string]lint.Resource{}}
	if address != "" {
		if file, err := native.Fetch(ctx, address, cdfcore.MaxSize); err == nil {
			live.MediaType = cmp.Or(links.MediaType(file.ContentType), "missing")
		} else if failure, ok := errors.AsType[*native.FetchError](err); ok {
			live.FileFailure = failure.Cause
		}
	} else if address = native.StandInAddress(doc.Channel); address == "" {
		return nil, errors.New("its URLs are relative, so checking them needs the address where it will be published (--url)")
	}

	// Pages that are listed but not downloaded must be alive too, though they weigh nothing.
	listedOnly := &cdfcore.Channel{}
	for node := range doc.Channel.All {
		if node.Precache == cdfcore.PrecacheNo && node.URL != "" {
			listedOnly.Children = append(listedOnly.Children, &cdfcore.Node{URL: node.URL})
		}
	}
	if listedOnly.Children != nil {
		if _, err := survey(ctx, listedOnly, address, live.Resources); err != nil {
			return nil, err
		}
	}
	totals, err := survey(ctx, doc.Channel, address, live.Resources)
	live.Files, live.Bytes = totals.Entries, int64(totals.Bytes)
	return live, err
}

func survey(ctx context.Context, channel *cdfcore.Channel, address string, resources map[string]lint.Resource) (snapshot.Totals, error) {
	dir, err := os.MkdirTemp("", "channelbar-check-")
	if err != nil {
		return snapshot.Totals{}, err
	}
	defer os.RemoveAll(dir)
	outcome, err := native.Crawl(ctx, address, dir, native.Options{Source: string(cdfcore.Write(channel)), Overrides: crawl.Overrides{Render: "never"}})
	if err != nil {
		return snapshot.Totals{}, err
	}
	folder, err := native.OpenFolder(dir)
	if err != nil {
		return snapshot.Totals{}, err
	}
	found := index(outcome.Manifest)
	listed := map[string]bool{}
	for node := range channel.All {
		listed[weburl.StripFragment(node.URL)] = true
		for _, logo := range node.Logos {
			listed[weburl.StripFragment(logo.URL)] = true
		}
	}
	for url := range listed {
		if failure := found.failures[found.destination(url)]; failure != "" {
			resources[url] = lint.Resource{Failure: failure}
		} else if file, err := folder.Snapshot.Find(folder, found.destination(url)); err != nil {
			return snapshot.Totals{}, err
		} else if file != nil && file.Skipped == "" {
			body, err := file.Body.Load(folder)
			if err != nil {
				return snapshot.Totals{}, err
			}
			resources[url] = lint.Resource{Image: shapeOf(body)}
		}
	}
	for url, failure := range found.failures {
		if page := found.listedAncestor(url, listed); !listed[url] && found.destination(page) != url {
			resources[url] = lint.Resource{Failure: failure, Listed: page}
		}
	}
	return outcome.Manifest.Totals, nil
}

// findings are a manifest's, by URL.
type findings struct {
	via, redirects, failures map[string]string
}

// A URL that was left out for any other reason, such as robots.txt, is not known to be dead.
var deadReasons = []snapshot.Reason{
	snapshot.ReasonNotFound, snapshot.ReasonHTTPError, snapshot.ReasonServerError, snapshot.ReasonNetwork,
	snapshot.ReasonTimeout, snapshot.ReasonRedirectLimit, snapshot.ReasonRobotsUnavailable,
}

func index(manifest *snapshot.Manifest) findings {
	f := findings{map[string]string{}, map[string]string{}, map[string]string{}}
	for _, entry := range manifest.Entries {
		f.via[entry.URL], f.redirects[entry.URL] = entry.Via, weburl.StripFragment(entry.Redirect)
	}
	for _, skip := range manifest.Skipped {
		f.via[skip.URL] = skip.Via
		switch {
		case !slices.Contains(deadReasons, skip.Reason):
		case skip.Status/100 == 2: // alive, though it has no content to store
		case skip.Reason == snapshot.ReasonRobotsUnavailable:
			f.failures[skip.URL] = "its site does not answer properly, even for robots.txt"
		case skip.Status >= 400:
			f.failures[skip.URL] = "the site answered " + strconv.Itoa(skip.Status)
		default:
			f.failures[skip.URL] = string(skip.Reason)
		}
	}
	return f
}

// longestChain ends a walk along links that goes round in a circle.
const longestChain = 64

func (f findings) destination(url string) string {
	start, err := weburl.Parse(url)
	if err != nil {
		return url
	}
	// Every URL counts as stored, so that no other spelling stands in for a dead one.
	last, _, _ := locate.Follow(start, func(url string) (string, bool) { return f.redirects[url], true })
	return last
}

func (f findings) listedAncestor(url string, listed map[string]bool) string {
	for hops := 0; !listed[url] && hops < longestChain; hops++ {
		url = f.via[url]
	}
	return url
}
