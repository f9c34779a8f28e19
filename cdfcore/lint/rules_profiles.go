package lint

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const mostTopEntries = 8

var guideParts = []string{"<TITLE>News</TITLE>", "<ABSTRACT>Every morning.</ABSTRACT>", imageLogo, iconLogo}

var profileRules = []*Rule{
	{
		ID: "ie4-log-other-domain", Severity: Error, Profile: IE4,
		Explanation: "Internet Explorer logged only items in the file's own domain, and sent the log only there. The file's address is the one given with `--url`, or else its SELF, BASE or HREF.",
		Bad:         within(`<LOGTARGET HREF="https://stats.example.net/hits" METHOD="POST"/>`, loggedItem), Good: logging,
		file: checkLogDomains,
	},
	{
		ID: "ie4-log-other-folder", Severity: Warning, Profile: IE4,
		Explanation: "Microsoft's SDK says that a logged item must lie under the folder of the channel file or of the LOGTARGET. This needs the file's address.",
		Bad:         within(logTarget, `<ITEM HREF="https://www.example.com/a.html"><LOG VALUE="document:view"/></ITEM>`),
		Good:        logging,
		node: func(c *checker, node *cdfcore.Node) {
			if !node.Log || c.Channel.LogTarget == nil {
				return
			}
			own, target := c.folder(), folderOf(c.Channel.LogTarget.URL)
			if domainOf(node.URL) == domainOf(own) && !strings.HasPrefix(node.URL, own) && !strings.HasPrefix(node.URL, target) {
				c.report(partOrName(node.Source, "LOG"), "Internet Explorer might not log this item, which is under neither {} nor the LOGTARGET's folder.", own)
			}
		},
	},
	{
		ID: "ie4-logo-format", Severity: Warning, Profile: IE4, names: []string{"LOGO", "ICON"},
		Explanation: "SVG, WebP and AVIF came long after Internet Explorer 4.",
		Bad:         within(`<LOGO HREF="icon.svg" STYLE="ICON"/>`), Good: within(iconLogo),
		element: func(c *checker, e *syntax.Element) {
			file, _, _ := strings.Cut(cdfcore.CleanURL(e.Value("HREF")), "?")
			if extension := strings.ToLower(path.Ext(file)); slices.Contains([]string{".svg", ".webp", ".avif"}, extension) {
				c.report(attrOrName(e, "HREF"), "Internet Explorer 4 could not show a {} logo; use GIF or JPEG.", extension)
			}
		},
	},
	{
		ID: "ie4-long-list", Severity: Note, Profile: IE4,
		Explanation: "Microsoft advised at most eight entries at the first level of the channel pane.",
		Bad:         within(slices.Repeat([]string{`<ITEM HREF="a.html"/>`}, mostTopEntries+1)...),
		Good:        within(`<CHANNEL HREF="more.html">`, `  <ITEM HREF="a.html"/>`, "</CHANNEL>"),
		file: func(c *checker) {
			listed := 0
			for _, node := range c.Channel.Children {
				if node.Listed() {
					listed++
				}
			}
			if listed > mostTopEntries {
				c.report(c.Tree.Root.NameSpan(), "The pane's first level has {} entries; Microsoft advised at most 8.", strconv.Itoa(listed))
			}
		},
	},
	{
		ID: "netcaster-anchor", Severity: Error, Profile: Netcaster, Fix: "Move the URL into an A child",
		Explanation: "Netscape's Netcaster read a channel file as HTML, so it followed only `<A HREF>` links.",
		Bad:         "<CHANNEL>\n  <ITEM HREF=\"a.html\"/>\n</CHANNEL>\n", Good: "<CHANNEL>\n  <ITEM><A HREF=\"a.html\"></A></ITEM>\n</CHANNEL>\n",
		node: func(c *checker, node *cdfcore.Node) {
			e := node.Source
			if node.URL == "" || node.Precache == cdfcore.PrecacheNo || e.Child("A") != nil {
				return
			}
			c.report(e.NameSpan(), "Netcaster would not download this {}, because it has no A child.", e.Name)
			if address := c.Address(e); address != nil {
				c.fix(c.Tree.RemoveAttr(address), c.Tree.AddChild(e, `<A HREF="`+syntax.Escape(cdfcore.CleanURL(address.Value))+`"></A>`))
			}
		},
	},
	{
		ID: "netcaster-base", Severity: Error, Profile: Netcaster,
		Explanation: "Netcaster ignored BASE and resolved every URL against the file's own address, so BASE must be absent or be the file's folder.",
		Bad:         root(`BASE="https://example.com/news/"`, `<A HREF="a.html"></A>`), Good: root(`BASE="https://example.com/"`, `<A HREF="a.html"></A>`),
		node: func(c *checker, node *cdfcore.Node) {
			base := node.Source.Attr("BASE")
			if base == nil || node.Kind != cdfcore.KindChannel {
				return
			}
			if folder := c.folder(); folder == "" {
				c.report(base.Span, "Netcaster ignores BASE. Remove it, or give the file's address so that it can be compared with the file's folder.")
			} else if folderOf(node.Base) != folder {
				c.report(base.Span, "Netcaster ignores BASE, so it must be the file's own folder, {}.", folder)
			}
		},
	},
	{
		ID: "xml-declaration", Severity: Error, Profile: XML, Fix: "Rewrite the declaration",
		Explanation: "XML 1.0 came after CDF, and settled on lower case, with the version first.",
		Bad:         `<?XML ENCODING="UTF-8" VERSION="1.0"?>` + "\n" + within(), Good: utf8Declaration + within(),
		file: checkXMLDeclaration,
	},
	{
		ID: "xml-tag-case", Severity: Error, Profile: XML, Fix: "Match the start tag",
		Explanation: "In XML, an end tag must match its start tag exactly.",
		Bad:         within("<TITLE>News</Title>"), Good: plainTitle,
		file: func(c *checker) {
			for e := range c.Tree.Root.All {
				if e.Closing != syntax.EndTag {
					continue
				}
				if name, end := c.Tree.Slice(e.NameSpan()), c.Tree.EndNameSpan(e); name != c.Tree.Slice(end) {
					c.report(end, "In XML, <{}> cannot be closed by </{}>.", name, c.Tree.Slice(end))
					c.fix(syntax.Replace(end, name))
				}
			}
		},
	},
	{
		ID: "xml-entity", Severity: Error, Profile: XML, problem: syntax.HTMLEntity, Fix: "Use a numeric reference",
		message:     "XML does not know {}.",
		Explanation: "CDF borrows HTML's character names, but XML has only amp, lt, gt, quot and apos.",
		Bad:         within("<TITLE>Caf&eacute;</TITLE>"), Good: within("<TITLE>Caf&#233;</TITLE>"),
	},
	{
		ID: "xml-reserved-text", Severity: Error, Profile: XML,
		Explanation: "XML does not allow `--` inside a comment, `]]>` in text, a DOCTYPE in lower case, or another instruction named xml.",
		Bad:         within("<!-- news -- daily -->"), Good: within("<!-- news, daily -->"),
		file: checkReservedText,
	},
	{
		ID: "guide-missing-part", Severity: Error, Profile: Guide,
		Explanation: "The template for submitting a channel to Microsoft's Channel Guide had an HREF, a BASE, a TITLE, an ABSTRACT, and IMAGE and ICON logos.",
		Bad:         within(guideParts[:3]...), Good: root(`HREF="index.html" BASE="https://example.com/"`, guideParts...),
		file: func(c *checker) {
			for _, part := range [][2]string{
				{"an HREF", c.Channel.URL}, {"a BASE", c.Channel.Base}, {"a TITLE", c.Channel.Title}, {"an ABSTRACT", c.Channel.Abstract},
				{"an IMAGE logo", c.Channel.Logo(cdfcore.LogoImage)}, {"an ICON logo", c.Channel.Logo(cdfcore.LogoIcon)},
			} {
				if part[1] == "" {
					c.report(c.Tree.Root.NameSpan(), "The Channel Guide asked for {}.", part[0])
				}
			}
		},
	},
}

// folder is the one that the file is published in, or "".
func (c *checker) folder() string { return folderOf(cmp.Or(c.URL.String(), c.Channel.Self)) }

func folderOf(address string) string {
	url, _ := weburl.Parse(address)
	folder, _ := url.Resolve("./")
	return folder.String()
}

// domainOf is the last two labels of a URL's host, which is what Internet Explorer compared, or a whole IP address.
func domainOf(address string) string {
	url, _ := weburl.Parse(address)
	labels := strings.Split(url.Hostname(), ".")
	if _, err := strconv.Atoi(labels[len(labels)-1]); err != nil {
		labels = labels[max(0, len(labels)-2):]
	}
	return strings.Join(labels, ".")
}

func checkLogDomains(c *checker) {
	own := cmp.Or(domainOf(c.URL.String()), domainOf(c.Channel.Self), domainOf(c.Channel.Base), domainOf(c.Channel.URL))
	if c.Channel.LogTarget == nil || own == "" {
		return
	}
	if domain := domainOf(c.Channel.LogTarget.URL); domain != "" && domain != own {
		c.report(partOrName(c.Tree.Root, "LOGTARGET"), "Internet Explorer would not send the log to another domain: the LOGTARGET is on {}, and the channel on {}.", domain, own)
	}
	for node := range c.Channel.All {
		if !node.Log {
			continue
		}
		if domain := domainOf(node.URL); domain != "" && domain != own {
			c.report(partOrName(node.Source, "LOG"), "Internet Explorer would not log an item on another domain: it is on {}, and the channel on {}.", domain, own)
		}
	}
}

func checkXMLDeclaration(c *checker) {
	declaration := c.Tree.Declaration
	if declaration == nil {
		return
	}
	correct := `<?xml version="1.0"`
	if encoding := syntax.Collapse(declaration.Value("ENCODING")); encoding != "" {
		correct += ` encoding="` + syntax.Escape(encoding) + `"`
	}
	if standalone := strings.ToLower(declaration.Value("STANDALONE")); standalone == "yes" || standalone == "no" {
		correct += ` standalone="` + standalone + `"`
	}
	correct += "?>"
	loosely := strings.NewReplacer("'", `"`, " = ", "=", " =", "=", "= ", "=", " ?>", "?>")
	if loosely.Replace(syntax.Collapse(c.Tree.Slice(declaration.Span))) != loosely.Replace(correct) {
		c.report(declaration.Span, "In XML the declaration is written {}.", correct)
		c.fix(syntax.Replace(declaration.Span, correct))
	}
}

func checkReservedText(c *checker) {
	for _, trivia := range c.Tree.Trivia {
		switch text := c.Tree.Slice(trivia.Span); {
		case trivia.Kind == syntax.Comment && len(text) > len("<!---->") && strings.Contains(text[len("<!--"):len(text)-len("->")], "--"):
			c.report(trivia.Span, "In XML a comment cannot hold two hyphens in a row.")
		case trivia.Kind == syntax.Doctype && (!strings.HasPrefix(text, "<!DOCTYPE") || trivia.Start > c.Tree.Root.Start):
			c.report(trivia.Span, "In XML the DOCTYPE is in capitals, and comes before the channel.")
		case trivia.Kind == syntax.Instruction && strings.HasPrefix(strings.ToLower(text), "<?xml:"):
			c.report(trivia.Span, "In XML no instruction but the declaration may be named xml.")
		}
	}
	for e := range c.Tree.Root.All {
		if !strings.Contains(e.Text, "]]>") {
			continue
		}
		if written := c.Tree.Slice(e.Inner); strings.Count(written, "]]>") > strings.Count(written, "<![CDATA[") {
			c.report(e.Inner, "In XML, text cannot hold ]]>; write its last character as &gt;.")
		}
	}
}
