package lint

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

func types(list ...vocabulary.Type) []vocabulary.Type { return list }

func modified(date string) string { return within(`<ITEM HREF="a.html" LASTMOD="` + date + `"/>`) }

func zoned(zone string) string { return scheduled(` TIMEZONE="`+zone+`"`, `DAY="1"`, "", `HOUR="6"`) }

var valueRules = []*Rule{
	{
		ID: "invalid-date", Severity: Error, types: types(vocabulary.Date, vocabulary.DateTime),
		Explanation: "Dates start with the year, and must exist. One such as 02/01/1998 could mean either of two days, so it is not guessed at.",
		Bad:         modified("02/01/1998"), Good: modified("1998-01-02T00:00"),
		attribute: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if _, ok := schedule.ParseDate(attr.Value); !ok {
				c.report(attr.ValueSpan, `{} is ignored, because "{}" is not a real date in the form {}.`, valueName(e, attr), attr.Value, dateForms[attr.Def.Type])
			}
		},
	},
	{
		ID: "date-format", Severity: Warning, types: types(vocabulary.Date, vocabulary.DateTime), Fix: "Rewrite the date",
		Explanation: "LASTMOD is `yyyy-mm-ddThh:mm` in GMT, and the dates of a schedule are `yyyy-mm-dd`. Channelbar also reads dots, single digits, seconds and offsets; other clients may not.",
		Bad:         modified("1997.08.19T14:19-0800"), Good: modified("1997-08-19T22:19"),
		attribute: checkDateFormat,
	},
	{
		ID: "lastmod-in-future", Severity: Warning,
		Explanation: "A client downloads a page again only when its LASTMOD is newer than the copy, so a date in the future can hide real changes.",
		Bad:         modified("2998-01-02T00:00"), Good: modified("1998-01-02T00:00"),
		node: func(c *checker, node *cdfcore.Node) {
			const secondsOfGrace = 24 * 60 * 60
			if !c.Now.IsZero() && node.LastMod.Unix() > c.Now.Unix()+secondsOfGrace {
				c.report(attrOrName(node.Source, "LASTMOD"), "LASTMOD is {}, which is in the future.", cdfcore.FormatLastMod(node.LastMod))
			}
		},
	},
	{
		ID: "invalid-timezone", Severity: Error, types: types(vocabulary.Zone),
		Explanation: "TIMEZONE is an offset from UTC, not the name of a zone.",
		Bad:         zoned("EST"), Good: zoned("-0500"),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if _, ok := schedule.ParseOffset(attr.Value); !ok {
				c.report(attr.ValueSpan, `TIMEZONE is ignored, because "{}" is not an offset such as -0500.`, attr.Value)
			}
		},
	},
	{
		ID: "timezone-format", Severity: Warning, types: types(vocabulary.Zone), Fix: "Rewrite the offset",
		Explanation: "An offset is a sign and four digits.",
		Bad:         zoned("-5"), Good: zoned("-0500"),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if offset, ok := schedule.ParseOffset(attr.Value); ok && offset.String() != attr.Value && attr.Value != "-0000" {
				c.report(attr.ValueSpan, `TIMEZONE "{}" should be written {}.`, attr.Value, offset.String())
				c.fix(c.Tree.SetValue(attr, offset.String()))
			}
		},
	},
	{
		ID: "invalid-number", Severity: Error, types: types(vocabulary.Number),
		Explanation: "Numbers are whole, from 0 up, and have no unit. Anything else counts as 0.",
		Bad:         scheduled("", `HOUR="1.5"`, "", `MIN="30"`), Good: scheduled("", `HOUR="1" MIN="30"`, "", `MIN="30"`),
		attribute: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if _, ok := cdfcore.ParseNumber(attr.Value); !ok {
				c.report(attr.ValueSpan, `{} counts as 0, because "{}" is not a plain whole number, or is far too large.`, valueName(e, attr), attr.Value)
			}
		},
	},
	{
		ID: "invalid-choice", Severity: Error, types: types(vocabulary.Choice),
		Explanation: "The attribute takes one of a fixed set of values, in any case.",
		Bad:         within(`<ITEM HREF="a.html" PRECACHE="false"/>`), Good: within(`<ITEM HREF="a.html" PRECACHE="NO"/>`),
		attribute: func(c *checker, e *syntax.Element, attr *syntax.Attr) {
			if attr.Choice() != "" || attr.Def.Required && strings.TrimSpace(attr.Value) == "" {
				return
			}
			if intended := closest(attr.Value, attr.Def.Values); intended != "" {
				c.report(attr.ValueSpan, `{} is ignored, because it cannot be "{}". Did you mean {}?`, valueName(e, attr), attr.Value, intended)
			} else {
				c.report(attr.ValueSpan, `{} is ignored, because it cannot be "{}"; it takes {}.`, valueName(e, attr), attr.Value, schedule.List(attr.Def.Values, "or"))
			}
		},
	},
	{
		ID: "choice-spelling", Severity: Warning, types: types(vocabulary.Choice), Fix: "Correct the spelling",
		Explanation: "Case does not matter in a fixed value, but spaces and hyphens may.",
		Bad:         within(`<ITEM HREF="a.html"><USAGE VALUE="Screen saver"/></ITEM>`), Good: within(`<ITEM HREF="a.html"><USAGE VALUE="ScreenSaver"/></ITEM>`),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if choice := attr.Choice(); choice != "" && !vocabulary.SameName(choice, attr.Value) && attr.Def.Synonyms[strings.ToUpper(attr.Value)] == "" {
				c.report(attr.ValueSpan, `"{}" should be written {}.`, attr.Value, choice)
				c.fix(c.Tree.SetValue(attr, choice))
			}
		},
	},
	{
		ID: "invalid-version", Severity: Error, types: types(vocabulary.Version),
		Explanation: "A version is up to four whole numbers. Any other cannot be compared with the one before it.",
		Bad:         software(`NAME="Tides" HREF="a.html" VERSION="2 beta"`), Good: software(`NAME="Tides" HREF="a.html" VERSION="2,0,0,0"`),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if _, ok := cdfcore.ParseVersion(attr.Value); !ok {
				c.report(attr.ValueSpan, `"{}" is not a version in the form major,minor,custom,build.`, attr.Value)
			}
		},
	},
}

var dateForms = [vocabulary.TypeCount]string{vocabulary.Date: "yyyy-mm-dd", vocabulary.DateTime: "yyyy-mm-ddThh:mm"}

// valueName is what an author would call the value: the attribute or, for a mere VALUE, its element.
func valueName(e *syntax.Element, attr *syntax.Attr) string {
	if attr.Name == "VALUE" {
		return e.Name
	}
	return attr.Name
}

// attrOrName is where to point at an attribute that the element may give in another way.
func attrOrName(e *syntax.Element, name string) syntax.Span {
	if attr := e.Attr(name); attr != nil {
		return attr.Span
	}
	return e.NameSpan()
}

func checkDateFormat(c *checker, e *syntax.Element, attr *syntax.Attr) {
	form := dateForms[attr.Def.Type]
	if e.Def.Dialect == vocabulary.Draft || hasForm(attr.Value, form) {
		return
	}
	date, ok := schedule.ParseDate(attr.Value)
	if !ok {
		return
	}
	name := attr.Name
	if attr.Def.Means != "" {
		name = attr.Def.Means
	}
	c.report(attr.ValueSpan, "{} should be in the form {}.", name, form)
	if !c.wantsFix() {
		return
	}
	if attr.Def.Type == vocabulary.DateTime {
		c.fix(c.Tree.SetValue(attr, cdfcore.FormatLastMod(date.UTC())))
	} else if !date.HasClock {
		c.fix(c.Tree.SetValue(attr, date.String()))
	}
}

// hasForm matches a digit to each lower-case letter of the form, and every other byte to itself.
func hasForm(value, form string) bool {
	if len(value) != len(form) {
		return false
	}
	for i := range len(form) {
		if form[i] >= 'a' && value[i]-'0' > 9 || form[i] < 'a' && value[i] != form[i] {
			return false
		}
	}
	return true
}
