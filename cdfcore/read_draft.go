package cdfcore

import (
	"cmp"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// LogoBig is the draft's largest logo. It has no place in the final format, and keeps this style
// only when a regular logo is there to be the IMAGE.
const LogoBig LogoStyle = "BIG"

// isDraft decides what a channel's HREF means. The draft's names are read in any file, but one of
// them in a file that is otherwise final must not cost it its cover page.
func isDraft(root *syntax.Element) bool {
	if root.Child("INTROURL") != nil || root.Child("INTROURI") != nil {
		return true
	}
	pointsAtCDF := strings.HasSuffix(strings.ToLower(CleanURL(root.Value("HREF"))), ".cdf")
	draft := false
	note := func(dialect vocabulary.Dialect) {
		draft = draft || dialect == vocabulary.Draft || pointsAtCDF && dialect == vocabulary.DraftMetadata
	}
	for e := range root.All {
		if e.Def == nil {
			continue
		}
		if !pointsAtCDF && isFinalOnly(e) {
			return false
		}
		note(e.Def.Dialect)
		for i := range e.Attrs {
			if def := e.Attrs[i].Def; def != nil {
				note(def.Dialect)
			}
		}
	}
	return draft
}

func isFinalOnly(e *syntax.Element) bool {
	return e.Name == "SELF" || e.Name == "TITLE" && e.Attr("VALUE") == nil ||
		e.Attr("STYLE") != nil || e.Attr("BASE") != nil || e.Attr("SELF") != nil
}

func draftLogoStyle(logo *syntax.Element) LogoStyle {
	switch logo.Choice("TYPE") {
	case "SMALL":
		return LogoIcon
	case "WIDE":
		return LogoWide
	case "BIG":
		// Logos stand together at the top, so the search need not be a long one.
		siblings := logo.Parent.Children
		for _, other := range siblings[:min(len(siblings), 64)] {
			if other.Name == "LOGO" && other.Choice("TYPE") != "BIG" && logoStyle(other, true) == LogoImage {
				return LogoBig
			}
		}
	}
	return LogoImage
}

func namedSchedule(name string) *schedule.Schedule {
	switch strings.ToUpper(name) {
	case "HOURLY":
		return &schedule.Schedule{Interval: time.Hour}
	case "DAILY":
		return schedule.Daily()
	case "WEEKLY":
		return &schedule.Schedule{Interval: 7 * schedule.Day}
	case "MONTHLY":
		return &schedule.Schedule{Interval: 30 * schedule.Day}
	}
	return nil
}

func (n *Node) metadata() *Metadata {
	if n.Metadata == nil {
		n.Metadata = &Metadata{}
	}
	return n.Metadata
}

func (n *Node) readDraftAttr(attr *syntax.Attr) {
	switch attr.Name {
	case "ISVISIBLE":
		if attr.Choice() == "NO" {
			n.Usages = withUsage(n.Usages, UsageNone)
		}
	case "ISCLONABLE":
		n.metadata().IsClonable = attr.Choice() == "YES"
	case "MIMETYPE":
		n.metadata().MIMEType = syntax.Collapse(attr.Value)
	case "PRIORITY":
		n.metadata().Priority = attr.Choice()
	}
}

func (m *Metadata) read(e *syntax.Element, in scope) {
	text := Text(e)
	first := func(field *string) { *field = cmp.Or(*field, text) }
	switch e.Name {
	case "AUTHOR":
		first(&m.Author)
	case "PUBLISHER":
		first(&m.Publisher)
	case "COPYRIGHT":
		first(&m.Copyright)
	case "PUBLICATIONDATE":
		first(&m.PublicationDate)
	case "AUTHORIZATION":
		first(&m.Authorization)
	case "USERSCHEDULE":
		first(&m.UserSchedule)
	case "MINSTORAGE":
		m.MinStorageKB = cmp.Or(m.MinStorageKB, number(text))
	case "KEYWORDS":
		m.Keywords = append(m.Keywords, splitList(text, ",")...)
	case "CATEGORY":
		m.Categories = append(m.Categories, in.resolve(writtenURL(e)))
	case "RATING", "RATINGS":
		m.Ratings = append(m.Ratings, text)
	case "CATEGORYDEF":
		m.CategoryDefs = append(m.CategoryDefs, readCategory(e))
	}
}

func readCategory(e *syntax.Element) CategoryDef {
	category := CategoryDef{Name: label(e, "CATEGORYNAME"), Description: label(e, "DESCRIPTION")}
	for _, child := range e.Children {
		if child.Name == "CATEGORYDEF" {
			category.Children = append(category.Children, readCategory(child))
		}
	}
	return category
}
