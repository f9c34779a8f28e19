package lint

import (
	"cmp"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

var nameRules = []*Rule{
	{
		ID: "misspelled-name", Severity: Error,
		Explanation: "An unknown name that is a letter or two from a known one is almost surely a slip, and readers ignore it.",
		Bad:         within(`<ITME HREF="a.html" LEVEL="1"/>`), Good: plainItem,
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if name, span, dialect := nameOf(e, attr); dialect == unknown && c.intendedName(e, attr) != "" {
				c.report(span, "{} is not a known name, so it is ignored. Did you mean {}?", name, c.intendedName(e, attr))
			}
		},
	},
	{
		ID: "unknown-element", Severity: Warning,
		Explanation: "The format may be extended, but readers skip an element that they do not know, with all that it holds. Names with a namespace prefix are not reported.",
		Bad:         within("<HEADLINE>News</HEADLINE>"), Good: plainTitle,
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if attr == nil && e.Def == nil && !strings.Contains(e.Name, ":") && c.intendedName(e, nil) == "" {
				c.report(e.NameSpan(), "{} is not a CDF element, so it is ignored, with all that it holds.", e.Name)
			}
		},
	},
	{
		ID: "unknown-attribute", Severity: Warning,
		Explanation: "Readers skip an attribute that they do not know. Names with a namespace prefix are not reported.",
		Bad:         within(`<ITEM HREF="a.html" DEPTH="1"/>`), Good: plainItem,
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if attr != nil && attr.Def == nil && attr.End > attr.NameSpan().End && !strings.Contains(attr.Name, ":") &&
				attr.Name != "XMLNS" && c.intendedName(e, attr) == "" {
				c.report(attr.NameSpan(), "{} is ignored, because {} takes {}.", attr.Name, e.Name, cmp.Or(schedule.List(finalAttributes(e.Def), "and"), "no attributes"))
			}
		},
	},
	{
		ID: "misprinted-name", Severity: Warning, Fix: "Use the right name",
		Explanation: "LASTMODE, DAYS and ICON are misprints that were copied from a book into real files. Channelbar reads them as they were meant; other readers ignore them.",
		Bad:         within(`<ICON HREF="i.gif"/>`), Good: within(`<LOGO HREF="i.gif" STYLE="ICON"/>`),
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			switch _, span, dialect := nameOf(e, attr); {
			case dialect != vocabulary.Typo:
			case attr != nil:
				c.report(span, "{} is not a CDF attribute. Did you mean {}? It is read as that here.", attr.Name, attr.Def.Means)
				c.renameAttr(e, attr)
			default:
				c.report(span, `ICON is not a CDF element. Did you mean LOGO with STYLE="ICON"? It is read as that here.`)
				if !c.wantsFix() {
					return
				}
				c.fix(c.Tree.Rename(e, "LOGO")...)
				if e.Attr("STYLE") == nil {
					c.fix(c.Tree.AddAttr(e, "STYLE", "ICON"))
				}
			}
		},
	},
	{
		ID: "stopdate-obsolete-name", Severity: Warning, Fix: "Rename it to STOPDATE",
		Explanation: "Microsoft replaced ENDDATE with STOPDATE. Where a schedule has both, STOPDATE counts.",
		Bad:         scheduled(` ENDDATE="2099-12-31"`, `DAY="1"`, "", `HOUR="6"`), Good: scheduled(` STOPDATE="2099-12-31"`, `DAY="1"`, "", `HOUR="6"`),
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if attr != nil && attr.Def != nil && attr.Name == "ENDDATE" {
				c.report(attr.NameSpan(), "ENDDATE is the obsolete name of STOPDATE.")
				c.renameAttr(e, attr)
			}
		},
	},
	{
		ID: "legacy-attribute", Severity: Note,
		Explanation: "The attributes TITLE, ABSTRACT, SHOW and INFOURI are early forms. They are still read, but the later form outranks them.",
		Bad:         root(`HREF="index.html" TITLE="News"`), Good: plainTitle,
		unusual: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if attr != nil && attr.Def != nil && laterForms[attr.Name] != "" {
				c.report(attr.NameSpan(), "The {} attribute is an early form of {}.", attr.Name, laterForms[attr.Name])
			}
		},
	},
	{
		ID: "draft-form", Severity: Warning,
		Explanation: "The March 1997 draft wrote most things differently, and its channel's HREF is the file's own address. Channelbar reads it; Internet Explorer 4 was written for the final form. `fmt --upgrade` converts the file.",
		Bad:         "<Channel HREF=\"news.cdf\">\n  <IntroURL VALUE=\"index.html\"/>\n  <Title VALUE=\"News\"/>\n</Channel>\n",
		Good:        root(`SELF="news.cdf" HREF="index.html"`, "<TITLE>News</TITLE>"),
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if _, span, dialect := nameOf(e, attr); dialect == vocabulary.Draft && (attr == nil || e.Def.Dialect == vocabulary.Final) {
				c.report(span, "This is the March 1997 draft's form, which `channelbar fmt --upgrade` turns into the final one.")
			}
		},
	},
	{
		ID: "draft-metadata", Severity: Note,
		Explanation: "Author, Keywords, Priority and the like did not survive the draft. Channelbar keeps and shows them; other clients ignore them.",
		Bad:         within(`<Keywords VALUE="boats, tides"/>`), Good: within("<ABSTRACT>Boats and tides.</ABSTRACT>"),
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if _, span, dialect := nameOf(e, attr); dialect == vocabulary.DraftMetadata && (attr == nil || e.Def.Dialect == vocabulary.Final) {
				c.report(span, "Only the March 1997 draft had this; most clients ignore it.")
			}
		},
	},
	{
		ID: "element-not-read", Severity: Note,
		Explanation: "The tags of Windows CE Mobile Channels, and the parts of Open Software Description that Internet Explorer 4 left out, are allowed and have no effect.",
		Bad:         within(`<CHANSCRIPT VALUE="draw"/>`), Good: within(),
		unusual: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if name, span, dialect := nameOf(e, attr); dialect == vocabulary.Tolerated && attr == nil {
				c.report(span, "{} is allowed, but has no effect here.", name)
			}
		},
	},
}

var laterForms = map[string]string{
	"TITLE": "the TITLE element", "ABSTRACT": "the ABSTRACT element", "SHOW": "the USAGE element", "INFOURI": "HREF",
}

// unknown stands for the dialect of a name that has none.
const unknown = ^vocabulary.Dialect(0)

// nameOf describes the attribute or, if that is nil, the element.
func nameOf(e *syntax.Element, attr *syntax.Attr) (string, syntax.Span, vocabulary.Dialect) {
	switch {
	case attr != nil && attr.Def != nil:
		return attr.Name, attr.NameSpan(), attr.Def.Dialect
	case attr != nil:
		return attr.Name, attr.NameSpan(), unknown
	case e.Def != nil:
		return e.Name, e.NameSpan(), e.Def.Dialect
	}
	return e.Name, e.NameSpan(), unknown
}

// renameAttr gives a stand-in its proper name, if it is the attribute that is read under that name.
func (c *checker) renameAttr(e *syntax.Element, attr *syntax.Attr) {
	if c.wantsFix() && e.Attr(attr.Def.Means) == attr {
		c.fix(syntax.Replace(attr.NameSpan(), attr.Def.Means))
	}
}
