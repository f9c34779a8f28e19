package lint

import (
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

const (
	desktopSize    = `<WIDTH VALUE="160"/><HEIGHT VALUE="120"/>`
	largestDesktop = 200
	screenSaver    = `<ITEM HREF="saver.html"><USAGE VALUE="ScreenSaver"/></ITEM>`
)

func desktop(attributes, settings string, more ...string) string {
	return within(append([]string{`<ITEM HREF="clock.html"` + attributes + ">", `  <USAGE VALUE="DesktopComponent">` + settings + "</USAGE>", "</ITEM>"}, more...)...)
}

func software(attributes string) string {
	return within(`<USAGE VALUE="SoftwareUpdate"/>`, "<SOFTPKG "+attributes+"/>")
}

var usageRules = []*Rule{
	{
		ID: "desktop-item-not-offline", Severity: Error,
		Explanation: "A desktop item is on screen from the moment the computer starts. If its page is not downloaded, it shows an error page whenever there is no connection.",
		Bad:         desktop(` PRECACHE="NO"`, desktopSize), Good: desktop("", desktopSize),
		file: func(c *checker) {
			if c.desktopItem() == nil {
				return
			}
			for _, node := range c.Channel.Children {
				if node.Precache == cdfcore.PrecacheNo && node.Kind == cdfcore.KindItem {
					c.report(attrOrName(node.Source, "PRECACHE"), `With PRECACHE="NO", this part of the desktop item will not be there offline.`)
				}
			}
		},
	},
	{
		ID: "desktop-item-no-size", Severity: Error,
		Explanation: "A desktop item needs a WIDTH and a HEIGHT, inside its USAGE.",
		Bad:         desktop("", `<WIDTH VALUE="160"/>`), Good: desktop("", desktopSize),
		file: func(c *checker) {
			if item := c.desktopItem(); item != nil && (item.Desktop == nil || item.Desktop.Width == 0 || item.Desktop.Height == 0) {
				c.report(partOrName(item.Source, "USAGE"), "This desktop item needs a WIDTH and a HEIGHT.")
			}
		},
	},
	{
		ID: "desktop-item-large", Severity: Note,
		Explanation: "Microsoft advised at most 200x200 pixels, for a 640x480 screen.",
		Bad:         desktop("", `<WIDTH VALUE="600"/><HEIGHT VALUE="120"/>`), Good: desktop("", desktopSize),
		file: func(c *checker) {
			if item := c.desktopItem(); item != nil && item.Desktop != nil && max(item.Desktop.Width, item.Desktop.Height) > largestDesktop {
				c.report(partOrName(item.Source, "USAGE"), "At {}x{}, this desktop item is larger than the advised 200x200.",
					strconv.Itoa(item.Desktop.Width), strconv.Itoa(item.Desktop.Height))
			}
		},
	},
	{
		ID: "desktop-item-not-alone", Severity: Warning,
		Explanation: "One DesktopComponent makes the whole file a desktop item. Its other items are only downloaded; subchannels and other usages are ignored. A channel needs a file of its own.",
		Bad:         desktop("", desktopSize, screenSaver), Good: desktop("", desktopSize, `<ITEM HREF="face.gif"/>`),
		file: func(c *checker) {
			item := c.desktopItem()
			if item == nil {
				return
			}
			for _, node := range c.Channel.Children {
				if node != item && (node.Kind == cdfcore.KindChannel || len(node.Usages) > 0 && !node.Has(cdfcore.UsageNone)) {
					c.report(node.Source.NameSpan(), "This file is a desktop item, so Internet Explorer would not show this {}.", node.Source.Name)
				}
			}
		},
	},
	{
		ID: "desktop-setting-unused", Severity: Warning, names: []string{"USAGE"},
		Explanation: "OPENAS, WIDTH, HEIGHT and the resizing elements mean something only for a desktop item.",
		Bad:         within(`<ITEM HREF="clock.html"><USAGE VALUE="Channel">` + desktopSize + "</USAGE></ITEM>"), Good: desktop("", desktopSize),
		element: func(c *checker, e *syntax.Element) {
			if len(e.Children) > 0 && e.Def.Holds(e.Children[0].Def) && cdfcore.Usage(e.Choice("VALUE")) != cdfcore.UsageDesktopComponent {
				c.report(e.Children[0].NameSpan(), "{} has no effect unless the USAGE is DesktopComponent.", e.Children[0].Name)
			}
		},
	},
	{
		ID: "usage-misplaced", Severity: Warning, names: []string{"USAGE"},
		Explanation: "A screen saver or desktop item must be an ITEM directly in the outermost channel. SoftwareUpdate and the Mobile Channel usages belong to that channel itself.",
		Bad:         within(`<CHANNEL HREF="more.html">`, "  "+screenSaver, "</CHANNEL>"), Good: within(screenSaver),
		element: func(c *checker, e *syntax.Element) {
			switch usage := e.Choice("VALUE"); cdfcore.Usage(usage) {
			case cdfcore.UsageScreenSaver, cdfcore.UsageDesktopComponent:
				if e.Parent.Name != "ITEM" || e.Parent.Parent != c.Tree.Root {
					c.report(e.StartTag(), "{} is ignored unless it is on an ITEM directly in the outermost CHANNEL.", usage)
				}
			case cdfcore.UsageSoftwareUpdate, cdfcore.UsageMobileChannel, cdfcore.UsageMobileDesktopComponent:
				if e.Parent != c.Tree.Root {
					c.report(e.StartTag(), "{} is ignored unless it is on the outermost CHANNEL.", usage)
				}
			}
		},
	},
	{
		ID: "usage-repeated", Severity: Warning,
		Explanation: "A file has at most one screen saver and one page to mail. The first of each counts.",
		Bad:         within(screenSaver, `<ITEM HREF="b.html"><USAGE VALUE="ScreenSaver"/></ITEM>`), Good: within(screenSaver),
		file: func(c *checker) {
			seen := map[cdfcore.Usage]bool{}
			for node := range c.Channel.All {
				for _, usage := range node.Usages {
					if seen[usage] && (usage == cdfcore.UsageScreenSaver || usage == cdfcore.UsageEmail) {
						c.report(partOrName(node.Source, "USAGE"), "The file already has an item with the usage {}; only the first counts.", string(usage))
					}
					seen[usage] = true
				}
			}
		},
	},
	{
		ID: "package-without-url", Severity: Error, names: []string{"SOFTPKG"},
		Explanation: "A package needs the HREF of a page that describes it, except inside a DEPENDENCY.",
		Bad:         software(`NAME="Tides"`), Good: software(`NAME="Tides" HREF="a.html"`),
		element: func(c *checker, e *syntax.Element) {
			if e.Parent.Name == "CHANNEL" && e.Value("HREF") == "" {
				c.report(e.NameSpan(), "SOFTPKG needs a value for HREF.")
			}
		},
	},
	{
		ID: "package-without-usage", Severity: Warning, Fix: "Add the USAGE",
		Explanation: "Packages are advertised only by a channel whose USAGE is SoftwareUpdate.",
		Bad:         within(`<SOFTPKG NAME="Tides" HREF="a.html"/>`), Good: software(`NAME="Tides" HREF="a.html"`),
		file: func(c *checker) {
			if first := c.Tree.Root.Child("SOFTPKG"); first != nil && !c.Channel.Has(cdfcore.UsageSoftwareUpdate) {
				c.report(first.NameSpan(), `A channel with a SOFTPKG needs <USAGE VALUE="SoftwareUpdate"/>.`)
				c.fix(c.Tree.InsertBefore(first, `<USAGE VALUE="SoftwareUpdate"/>`))
			}
		},
	},
	{
		ID: "dependency-not-installed", Severity: Note, names: []string{"DEPENDENCY"},
		Explanation: "In a channel every dependency is only asserted: if it is absent, the package is skipped.",
		Bad:         within(`<SOFTPKG NAME="Tides" HREF="a.html">`, `  <DEPENDENCY ACTION="Install"><SOFTPKG NAME="Charts"/></DEPENDENCY>`, "</SOFTPKG>"),
		Good:        within(`<SOFTPKG NAME="Tides" HREF="a.html">`, `  <DEPENDENCY ACTION="Assert"><SOFTPKG NAME="Charts"/></DEPENDENCY>`, "</SOFTPKG>"),
		element: func(c *checker, e *syntax.Element) {
			if e.Choice("ACTION") == "Install" {
				c.report(attrOrName(e, "ACTION"), "A channel never installs a dependency; Install acts as Assert.")
			}
		},
	},
}

// desktopItem is the item that makes the file an Active Desktop item, or nil.
func (c *checker) desktopItem() *cdfcore.Node {
	for _, node := range c.Channel.Children {
		if node.Usages != nil && node.Kind == cdfcore.KindItem && node.Has(cdfcore.UsageDesktopComponent) {
			return node
		}
	}
	return nil
}
