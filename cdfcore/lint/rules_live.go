package lint

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Live is what a visit to the channel's site found. The checks on it are `check --online`.
type Live struct {
	// MediaType is what the file itself is served as; FileFailure is why it could not be fetched.
	MediaType, FileFailure string
	// Resources are keyed by URL, without any fragment.
	Resources map[string]Resource
	// Files and Bytes are the weight of a whole download.
	Files int
	Bytes int64
}

// Resource is what one URL answered.
type Resource struct {
	// Failure says why it could not be had, and is empty if it could.
	Failure string
	// Listed is the URL in the channel file that led to it, for one that is not in the file itself.
	Listed string
	// Image is nil unless it is a logo that could be decoded.
	Image *Image
}

// Image is the shape of a logo.
type Image struct {
	Width, Height int
	Animated      bool
	// Bright is set when none of its corners is black or see-through.
	Bright bool
}

const advisedWeight = 1 << 20

var liveRules = []*Rule{
	onLive(&Rule{
		ID: "dead-link", Severity: Error,
		Explanation: "A page or logo that the file lists could not be fetched. In the example, the site has no gone.html.",
		Bad:         linking("gone.html"), Good: linking("a.html"),
	}, func(c *checker) {
		c.eachLink(func(url string, at syntax.Span, _ cdfcore.LogoStyle) {
			if failure := c.Live.Resources[url].Failure; failure != "" {
				c.report(at, "{} is a dead link: {}.", url, failure)
			}
		})
	}),
	onLive(&Rule{
		ID: "dead-link-in-page", Severity: Warning,
		Explanation: "An image, style sheet or linked page that would be part of the download could not be fetched. In the example, old.html shows an image that is gone.",
		Bad:         linking("old.html"), Good: linking("a.html"),
	}, func(c *checker) {
		broken := map[string][]string{}
		for _, url := range slices.Sorted(maps.Keys(c.Live.Resources)) {
			if resource := c.Live.Resources[url]; resource.Failure != "" && resource.Listed != "" {
				broken[resource.Listed] = append(broken[resource.Listed], url)
			}
		}
		c.eachLink(func(page string, at syntax.Span, _ cdfcore.LogoStyle) {
			for _, url := range broken[page] {
				c.report(at, "This page leads to {}, which is a dead link: {}.", url, c.Live.Resources[url].Failure)
			}
			delete(broken, page)
		})
	}),
	onLive(&Rule{
		ID: "media-type", Severity: Warning,
		Explanation: "The file must be served as `application/x-cdf`; under another type Internet Explorer showed it instead of subscribing. Many servers send `.cdf` as netCDF. The fault is in the server, so the file is the same in both examples.",
		Bad:         within(), Good: within(),
	}, func(c *checker) {
		if c.Live.FileFailure != "" {
			c.report(c.Tree.Root.NameSpan(), "The file is not published at {}: {}.", c.URL.String(), c.Live.FileFailure)
		} else if c.Live.MediaType != "" && c.Live.MediaType != cdfcore.MediaType {
			c.report(c.Tree.Root.NameSpan(), "The server's media type for this file is {}; it should be application/x-cdf.", c.Live.MediaType)
		}
	}),
	onLive(&Rule{
		ID: "logo-size", Severity: Warning,
		Explanation: "A logo must be a still image of exactly its style's size: 16x16, 80x32 or 194x32. In the example, bar.gif is 80x32.",
		Bad:         within(`<LOGO HREF="bar.gif" STYLE="ICON"/>`), Good: within(imageLogo),
	}, func(c *checker) {
		c.eachLink(func(url string, at syntax.Span, style cdfcore.LogoStyle) {
			resource, fetched := c.Live.Resources[url]
			switch width, height := style.Size(); {
			case width == 0 || !fetched || resource.Failure != "":
			case resource.Image == nil:
				c.report(at, "This logo is not a GIF, JPEG, PNG, BMP or ICO image.")
			case resource.Image.Width != width || resource.Image.Height != height:
				c.report(at, "This logo is {}, but the size for {} is {}.", pixels(resource.Image.Width, resource.Image.Height), string(style), pixels(width, height))
			case resource.Image.Animated:
				c.report(at, "This logo is animated, which the format does not allow.")
			}
		})
	}),
	onLive(&Rule{
		ID: "logo-background", Severity: Note,
		Explanation: "The desktop Channel Bar is black, and Microsoft's guidelines ask the same of the 80x32 logo's background. In the example, white.gif has white corners.",
		Bad:         within(`<LOGO HREF="white.gif" STYLE="IMAGE"/>`), Good: within(imageLogo),
	}, func(c *checker) {
		c.eachLink(func(url string, at syntax.Span, style cdfcore.LogoStyle) {
			if image := c.Live.Resources[url].Image; style == cdfcore.LogoImage && image != nil && image.Bright {
				c.report(at, "This logo should have a black background, to match the Channel Bar.")
			}
		})
	}),
	onLive(&Rule{
		ID: "download-weight", Severity: Note,
		Explanation: "Always reported, so that you know what each subscriber downloads. Microsoft advised at most 1 MB an update.",
		Bad:         within(`<ITEM HREF="film.avi"/>`), Good: root(`HREF="index.html" PRECACHE="NO"`),
	}, func(c *checker) {
		message := "A full download is {} files, {} KB."
		if c.Live.Bytes > advisedWeight {
			message += " Microsoft advised at most 1 MB."
		}
		if c.Live.Files > 0 {
			c.report(c.Tree.Root.NameSpan(), message, strconv.Itoa(c.Live.Files), strconv.FormatInt((c.Live.Bytes+1023)/1024, 10))
		}
	}),
}

func onLive(rule *Rule, check func(*checker)) *Rule {
	rule.file = func(c *checker) {
		if c.Live != nil {
			check(c)
		}
	}
	return rule
}

func pixels(width, height int) string { return fmt.Sprintf("%dx%d", width, height) }

// eachLink visits the page and the logos of every node. The style is empty for a page.
func (c *checker) eachLink(visit func(url string, at syntax.Span, style cdfcore.LogoStyle)) {
	for node := range c.Channel.All {
		if node.URL != "" {
			visit(weburl.StripFragment(node.URL), attrOrName(node.Source, "HREF"), "")
		}
		logos := node.Logos
		for _, e := range node.Source.Children {
			if isLogo(e) {
				visit(weburl.StripFragment(logos[0].URL), attrOrName(e, "HREF"), logos[0].Style)
				logos = logos[1:]
			}
		}
	}
}
