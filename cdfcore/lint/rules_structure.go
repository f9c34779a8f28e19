package lint

import (
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

var structureRules = []*Rule{
	{
		ID: "misplaced-element", Severity: Error,
		Explanation: "Each element has its own parents, and LOGTARGET, LOGIN and SELF belong to the outermost channel alone. Elsewhere it is ignored, except that an ITEM or CHANNEL is listed after the part that holds it.",
		Bad:         within(`<INTERVALTIME DAY="1"/>`), Good: within("<SCHEDULE>", `  <INTERVALTIME DAY="1"/>`, "</SCHEDULE>"),
		element: func(c *checker, e *syntax.Element) {
			switch parent := e.Parent; {
			case parent == nil || e.Name == "LOG" && parent.Name == "CHANNEL":
			case !parent.Def.Holds(e.Def):
				c.report(e.NameSpan(), "{} cannot be inside {}; it belongs in {}.", e.Name, parent.Name, schedule.List(e.Def.Parents, "or"))
			case e.Def.RootOnly && parent.Parent != nil:
				c.report(e.NameSpan(), "{} is ignored in a subchannel; it belongs in the outermost CHANNEL.", e.Name)
			}
		},
	},
	{
		ID: "duplicate-element", Severity: Warning, Fix: "Remove the repeat",
		names:       namesWhere(func(def *vocabulary.Element) bool { return def.Content != vocabulary.Text }),
		Explanation: "Where only one is allowed, the first counts. An exact repeat can be removed.",
		Bad:         within("<TITLE>News</TITLE>", "<TITLE>News</TITLE>"), Good: plainTitle,
		element: func(c *checker, e *syntax.Element) {
			var seen uint64
			var firsts map[string]*syntax.Element
			for _, child := range e.Children {
				if child.Def == nil || !child.Def.Once {
					continue
				}
				if seen&(1<<child.Def.Index) == 0 {
					seen |= 1 << child.Def.Index
					continue
				}
				if firsts == nil {
					firsts = map[string]*syntax.Element{}
				}
				if firsts[child.Name] == nil {
					firsts[child.Name] = e.Child(child.Name)
				}
				c.report(child.NameSpan(), "This {} already has a {}; only the first counts.", e.Name, child.Name)
				if c.Tree.Slice(child.Span) == c.Tree.Slice(firsts[child.Name].Span) {
					c.fix(c.Tree.Remove(child.Span))
				}
			}
		},
	},
	{
		ID: "duplicate-attribute", Severity: Warning, malformed: true, Fix: "Remove the repeat",
		Explanation: "The first counts. An exact repeat can be removed.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL="1" LEVEL="1"/>`), Good: plainItem,
		element: func(c *checker, e *syntax.Element) {
			for i := 1; i < len(e.Attrs); i++ {
				attr, earlier := &e.Attrs[i], e.Attrs[:i]
				for j := range earlier {
					if first := &earlier[j]; first.Def == attr.Def && first.Name == attr.Name {
						c.report(attr.NameSpan(), "{} is given twice; only the first counts.", attr.Name)
						if first.Value == attr.Value {
							c.fix(c.Tree.RemoveAttr(attr))
						}
						break
					}
				}
			}
		},
	},
	{
		ID: "missing-attribute", Severity: Error,
		Explanation: "The element means nothing without it.",
		Bad:         within(`<LOGO HREF="i.gif"/>`), Good: within(`<LOGO HREF="i.gif" STYLE="ICON"/>`),
		names: namesWhere(hasRequiredAttribute),
		element: func(c *checker, e *syntax.Element) {
			for i := range e.Def.Attributes {
				def := &e.Def.Attributes[i]
				if !def.Required || strings.TrimSpace(e.Value(def.Name)) != "" || def.Name == "METHOD" {
					continue
				}
				if def.Name != "STYLE" || c.LogoStyle(e) == "" {
					c.report(e.NameSpan(), "{} needs a value for {}.", e.Name, def.Name)
				}
			}
		},
	},
	{
		ID: "item-without-url", Severity: Error,
		Explanation: "An item is a page, so it needs an HREF or an A child.",
		Bad:         within(`<ITEM LEVEL="1"/>`), Good: plainItem,
		node: func(c *checker, node *cdfcore.Node) {
			if node.URL == "" && node.Kind == cdfcore.KindItem {
				c.report(node.Source.NameSpan(), "This ITEM has no HREF, so there is nothing to open or download.")
			}
		},
	},
	{
		ID: "href-and-anchor", Severity: Warning,
		Explanation: "An A child stands in for HREF, which must then be absent. Given both, HREF counts.",
		Bad:         within(`<ITEM HREF="a.html"><A HREF="b.html"></A></ITEM>`), Good: within(`<ITEM><A HREF="b.html"></A></ITEM>`),
		names: []string{"A"},
		element: func(c *checker, e *syntax.Element) {
			if href := e.Parent.Attr("HREF"); href != nil && href == c.Address(e.Parent) {
				c.report(e.NameSpan(), "This {} has both an HREF and an A child; the HREF counts.", e.Parent.Name)
			}
		},
	},
	{
		ID: "empty-channel", Severity: Warning,
		Explanation: "A channel needs a cover page, an item or a package to be of any use.",
		Bad:         "<CHANNEL>\n  <TITLE>News</TITLE>\n</CHANNEL>\n", Good: plainTitle,
		node: func(c *checker, node *cdfcore.Node) {
			if node.URL == "" && node.Kind == cdfcore.KindChannel && len(node.Children)+len(node.Packages) == 0 {
				c.report(node.Source.NameSpan(), "This CHANNEL has no page and no items.")
			}
		},
	},
	{
		ID: "heading-after-items", Severity: Note, Fix: "Move it above the items",
		Explanation: "Microsoft advised putting the channel's own TITLE, ABSTRACT and SCHEDULE before its items and subchannels.",
		Bad:         within(`<ITEM HREF="a.html"/>`, "<TITLE>News</TITLE>"), Good: within("<TITLE>News</TITLE>", `<ITEM HREF="a.html"/>`),
		file: func(c *checker) {
			for _, name := range []string{"TITLE", "ABSTRACT", "SCHEDULE"} {
				c.requireBeforeItems(c.Tree.Root.Child(name), "The channel's {} should come before its items.")
			}
		},
	},
}

func hasRequiredAttribute(def *vocabulary.Element) bool {
	return slices.ContainsFunc(def.Attributes, func(attr vocabulary.Attribute) bool { return attr.Required })
}

func namesWhere(holds func(*vocabulary.Element) bool) (names []string) {
	for _, def := range vocabulary.Elements {
		if holds(def) {
			names = append(names, def.Name)
		}
	}
	return names
}

// requireBeforeItems reports a child of the root, which may be nil, that follows an item or subchannel.
func (c *checker) requireBeforeItems(e *syntax.Element, message string) {
	if e == nil || len(c.Channel.Children) == 0 {
		return
	}
	first := c.Channel.Children[0].Source
	if first.Start > e.Start {
		return
	}
	c.report(e.NameSpan(), message, e.Name)
	if e.Closing != syntax.Implied && first.Parent == e.Parent {
		c.fix(c.Tree.MoveBefore(e, first)...)
	}
}
