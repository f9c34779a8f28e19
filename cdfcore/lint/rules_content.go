package lint

import (
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

var logoStyles = []cdfcore.LogoStyle{cdfcore.LogoIcon, cdfcore.LogoImage, cdfcore.LogoWide}

const (
	iconLogo  = `<LOGO HREF="icon.gif" STYLE="ICON"/>`
	imageLogo = `<LOGO HREF="bar.gif" STYLE="IMAGE"/>`
	wideLogo  = `<LOGO HREF="wide.gif" STYLE="IMAGE-WIDE"/>`
)

var contentRules = []*Rule{
	{
		ID: "missing-title", Severity: Note,
		Explanation: "Without a TITLE, the channel bar shows the URL. Hidden items need none.",
		Bad:         within(), Good: plainTitle,
		file: func(c *checker) { c.requireTitles(&c.Channel.Node) },
	},
	{
		ID: "missing-logo", Severity: Note,
		Explanation: "The channel should have all three logos: ICON (16x16) for lists, IMAGE (80x32) for the bar and IMAGE-WIDE (194x32) for the pane.",
		Bad:         within(iconLogo), Good: within(iconLogo, imageLogo, wideLogo),
		file: func(c *checker) {
			var missing []string
			for _, style := range logoStyles {
				if c.Channel.Logo(style) == "" {
					missing = append(missing, string(style))
				}
			}
			if missing != nil && c.desktopItem() == nil {
				c.report(c.Tree.Root.NameSpan(), "The channel has no {} logo, so a default is shown.", schedule.List(missing, "or"))
			}
		},
	},
	{
		ID: "duplicate-logo", Severity: Warning,
		Explanation: "Each style of logo is shown once, and the first counts.",
		Bad:         within(iconLogo, `<LOGO HREF="bar.gif" STYLE="ICON"/>`), Good: within(iconLogo, imageLogo),
		node: func(c *checker, node *cdfcore.Node) {
			if len(node.Logos) < 2 {
				return
			}
			var seen [3]bool
			for _, e := range node.Source.Children {
				if !isLogo(e) {
					continue
				}
				if i := slices.Index(logoStyles, c.LogoStyle(e)); i >= 0 && seen[i] {
					c.report(e.NameSpan(), "There is already a logo with the style {}; only the first counts.", string(logoStyles[i]))
				} else if i >= 0 {
					seen[i] = true
				}
			}
		},
	},
	{
		ID: "logo-not-shown", Severity: Note, names: []string{"LOGO"},
		Explanation: "Items and subchannels are rows in a list, and show only their ICON.",
		Bad:         within(`<ITEM HREF="a.html">` + imageLogo + "</ITEM>"), Good: within(`<ITEM HREF="a.html">` + iconLogo + "</ITEM>"),
		element: func(c *checker, e *syntax.Element) {
			if e.Parent == c.Tree.Root || e.Parent.Name == "SOFTPKG" {
				return
			}
			if style := c.LogoStyle(e); style == cdfcore.LogoImage || style == cdfcore.LogoWide {
				c.report(e.NameSpan(), "Only the outermost channel shows an {} logo.", string(style))
			}
		},
	},
	{
		ID: "level-too-deep", Severity: Warning, Fix: "Set LEVEL to 3",
		Explanation: "Clients follow links at most three deep.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL="9"/>`), Good: within(`<ITEM HREF="a.html" LEVEL="3"/>`),
		node: func(c *checker, node *cdfcore.Node) {
			if node.Level > cdfcore.MaxLevel {
				level := node.Source.Attr("LEVEL")
				c.report(level.Span, "LEVEL is {}, but links are followed at most 3 deep.", strconv.Itoa(node.Level))
				c.setValue(level, strconv.Itoa(cdfcore.MaxLevel))
			}
		},
	},
	{
		ID: "level-has-no-effect", Severity: Warning,
		Explanation: "LEVEL counts links from the element's own page. It does nothing with PRECACHE=\"NO\" or without a page, and items do not inherit it.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL="1" PRECACHE="NO"/>`), Good: plainItem,
		node: func(c *checker, node *cdfcore.Node) {
			switch {
			case node.Level == 0:
			case node.Precache == cdfcore.PrecacheNo:
				c.report(attrOrName(node.Source, "LEVEL"), `LEVEL has no effect with PRECACHE="NO": nothing is downloaded.`)
			case node.URL == "" && node.Kind == cdfcore.KindChannel:
				c.report(attrOrName(node.Source, "LEVEL"), "LEVEL has no effect on a channel without a page; its items do not inherit it.")
			}
		},
	},
}

func isLogo(e *syntax.Element) bool { return e.Name == "LOGO" || e.Name == "ICON" }

func (c *checker) requireTitles(node *cdfcore.Node) {
	if !node.Listed() {
		return
	}
	if node.Title == "" && (node.Source != c.Tree.Root || c.desktopItem() == nil) {
		c.report(node.Source.NameSpan(), "This {} has no TITLE, so its URL is shown instead.", node.Source.Name)
	}
	for _, child := range node.Children {
		c.requireTitles(child)
	}
}
