package cdfcore

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Upgrade is Format after turning the March 1997 draft's forms into the final ones. What has no
// final form, such as Author, stays as it is.
func (d *Document) Upgrade() (string, error) {
	formatted, err := d.Format()
	if err != nil {
		return "", err
	}
	u := upgrader{Document: d.WithText(formatted)}
	for node := range u.Channel.All {
		u.node(node)
	}
	return d.WithText(syntax.Apply(formatted, u.edits)).Format()
}

type upgrader struct {
	*Document
	edits []syntax.Edit
}

func (u *upgrader) edit(edits ...syntax.Edit) { u.edits = append(u.edits, edits...) }

func (u *upgrader) node(node *Node) {
	e := node.Source
	if href := e.Attr("HREF"); href != nil && u.Draft && e.Name == "CHANNEL" {
		if e.Attr("SELF") == nil && e.Child("SELF") == nil {
			u.edit(syntax.Replace(href.NameSpan(), "SELF"))
		} else {
			u.edit(u.Tree.RemoveAttr(href))
		}
	}
	if precache := e.Attr("PRECACHE"); precache.Choice() == "DEFAULT" {
		u.edit(u.Tree.RemoveAttr(precache))
	}
	if added := u.addedChildren(node); added != "" {
		u.edit(u.Tree.AddChild(e, added))
	}
	hasAddress, firstSchedule, firstLastMod := u.Address(e) != nil, e.Child("SCHEDULE"), e.Child("LASTMOD")
	for _, part := range e.Children {
		switch {
		case !e.Def.Holds(part.Def):
		case part.Name == "TITLE" || part.Name == "ABSTRACT":
			if part.Attr("VALUE") != nil {
				u.edit(syntax.Replace(part.Span, "<"+part.Name+">"+syntax.Escape(Text(part))+"</"+part.Name+">"))
			}
		case part.Name == "LOGO":
			u.logo(part)
		case part.Name == "SCHEDULE" && part == firstSchedule:
			u.schedule(part, node.Schedule)
		case part.Name == "LASTMOD" && !node.LastMod.IsZero() && part == firstLastMod:
			u.hoist(part, "LASTMOD", FormatLastMod(node.LastMod))
		case (part.Name == "INTROURL" || part.Name == "INTROURI") && !hasAddress:
			hasAddress = true
			u.edit(u.Tree.AddAttr(e, "HREF", CleanURL(writtenURL(part))), u.Tree.Remove(part.Span))
		}
	}
}

// addedChildren is the markup that replaces IsVisible, UserSchedule and Tracking.
func (u *upgrader) addedChildren(node *Node) string {
	e := node.Source
	var parts strings.Builder
	w := writer{markup: markup{out: &parts}}
	if visible := e.Attr("ISVISIBLE"); visible.Choice() != "" {
		u.edit(u.Tree.RemoveAttr(visible))
		w.value("USAGE", when(visible.Choice() == "NO", string(UsageNone)))
	}
	if e.Child("SCHEDULE") == nil {
		w.schedule(node.Schedule)
	}
	if post := e.Child("TRACKING").Child("POSTURL"); post != nil && e.Parent == nil && e.Child("LOGTARGET") == nil {
		w.logTarget(&LogTarget{URL: CleanURL(writtenURL(post))})
		u.edit(u.Tree.Remove(post.Parent.Span))
	}
	return strings.TrimSpace(parts.String())
}

// hoist turns a draft element into an attribute of its parent, unless the parent has that one already.
func (u *upgrader) hoist(part *syntax.Element, name, value string) {
	if part.Parent.Attr(name) == nil {
		u.edit(u.Tree.AddAttr(part.Parent, name, value), u.Tree.Remove(part.Span))
	}
}

func (u *upgrader) logo(e *syntax.Element) {
	style := u.LogoStyle(e)
	if style == LogoBig {
		u.edit(syntax.Replace(e.Span, "<!-- "+strings.ReplaceAll(u.Tree.Slice(e.Span), "--", "-%2D")+" -->"))
		return
	}
	if e.Attr("STYLE") == nil && style != "" {
		u.edit(u.Tree.AddAttr(e, "STYLE", string(style)))
	}
	if draftType := e.Attr("TYPE"); draftType != nil {
		u.edit(u.Tree.RemoveAttr(draftType))
	}
}

func (u *upgrader) schedule(e *syntax.Element, s *schedule.Schedule) {
	// The offset moves to TIMEZONE. A time of day stays unless it is the one that a bare date implies.
	inZone := func(date schedule.Date, dropMidnight bool) string {
		if date.HasOffset && date.Offset == *s.Zone {
			date.HasOffset = false
		}
		date.HasClock = date.HasClock && (date.HasOffset || !dropMidnight || date.Clock != 0)
		return date.String()
	}
	if start := e.Child("STARTDATE"); start != nil && !s.Start.IsZero() {
		u.hoist(start, "STARTDATE", inZone(s.Start, true))
	}
	if stop := e.Child("ENDDATE"); stop != nil && !s.Stop.IsZero() {
		u.hoist(stop, "STOPDATE", inZone(s.Stop, false))
	}
	if s.Zone != nil && e.Attr("TIMEZONE") == nil {
		u.edit(u.Tree.AddAttr(e, "TIMEZONE", s.Zone.String()))
	}
}
