package cdfcore

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// reader builds the model from a tree. Where a part is given twice, the first counts.
type reader struct {
	draft bool
}

func (r *reader) channel(root *syntax.Element, outer scope) *Channel {
	in := outer.enter(root)
	channel := &Channel{Self: in.resolve(r.self(root))}
	r.node(&channel.Node, root, outer)
	if target := root.Child("LOGTARGET"); target != nil {
		channel.LogTarget = readLogTarget(target, in)
	} else if post := root.Child("TRACKING").Child("POSTURL"); post != nil {
		channel.LogTarget = &LogTarget{URL: in.resolve(writtenURL(post)), Method: "POST", Scope: ScopeAll}
	}
	if login := root.Child("LOGIN"); login != nil {
		channel.Login = &Login{
			Domain: word(login, "DOMAIN"), Method: choiceOrWord(login, "METHOD"),
			User: login.Value("USER"), Password: login.Value("PASS"),
		}
	}
	return channel
}

func (r *reader) self(channel *syntax.Element) string {
	self := cmp.Or(channel.Value("SELF"), channel.Child("SELF").Value("HREF"))
	if self == "" && r.draft {
		return channel.Value("HREF")
	}
	return self
}

// Address is the attribute that gives a CHANNEL or ITEM its page, or nil.
func (d *Document) Address(e *syntax.Element) *syntax.Attr { return addressAttr(e, d.Draft) }

func addressAttr(e *syntax.Element, draft bool) *syntax.Attr {
	if href := e.Attr("HREF"); isGiven(href) && (!draft || e.Name == "ITEM") {
		return href
	}
	for _, attr := range []*syntax.Attr{e.Child("A").Attr("HREF"), e.Attr("INFOURI")} {
		if isGiven(attr) {
			return attr
		}
	}
	return nil
}

func isGiven(attr *syntax.Attr) bool { return attr != nil && strings.TrimSpace(attr.Value) != "" }

func (r *reader) node(node *Node, e *syntax.Element, outer scope) {
	in := outer.enter(e)
	node.Kind, node.Base, node.Source = KindItem, in.baseOfNode(), e
	node.Title, node.Abstract = in.label(label(e, "TITLE")), in.label(label(e, "ABSTRACT"))
	if address := addressAttr(e, r.draft); address != nil {
		node.URL = in.resolve(address.Value)
	}
	for i := len(e.Attrs) - 1; i >= 0; i-- {
		node.readAttr(&e.Attrs[i])
	}
	for _, child := range e.Children {
		r.readPart(node, child, in)
	}
	if lastMod := cmp.Or(e.Value("LASTMOD"), Text(e.Child("LASTMOD"))); lastMod != "" {
		if date, ok := schedule.ParseDate(lastMod); ok {
			node.LastMod = date.UTC()
		}
	}
	if node.Schedule == nil && node.Metadata != nil {
		node.Schedule = namedSchedule(node.Metadata.UserSchedule)
	}
	if e.Name == "CHANNEL" {
		node.Kind = KindChannel
		if self := r.self(e); self != "" && e.Parent != nil {
			node.metadata().Self = in.resolve(self)
		}
		r.children(node, e, in)
	}
}

func (r *reader) children(parent *Node, e *syntax.Element, in scope) {
	elements := nodeElements(make([]*syntax.Element, 0, len(e.Children)), e)
	if len(elements) == 0 {
		return
	}
	parent.Children = make([]*Node, 0, len(elements))
	// One block for all would not fit in the gaps that earlier work has left in wasm memory.
	const blockSize = 256
	for block := range slices.Chunk(elements, blockSize) {
		nodes := make([]Node, len(block))
		for i, element := range block {
			r.node(&nodes[i], element, in)
			parent.Children = append(parent.Children, &nodes[i])
		}
	}
}

// nodeElements lists a channel's items and subchannels. Those wrongly put inside another of its
// parts, such as an ITEM, follow that part.
func nodeElements(list []*syntax.Element, e *syntax.Element) []*syntax.Element {
	for _, child := range e.Children {
		if child.Name == "ITEM" || child.Name == "CHANNEL" {
			list = append(list, child)
		}
		if child.Name != "CHANNEL" && child.Def != nil && len(child.Children) > 0 {
			list = nodeElements(list, child)
		}
	}
	return list
}

func (n *Node) readAttr(attr *syntax.Attr) {
	if attr.Def == nil {
		return
	}
	switch attr.Name {
	case "LEVEL":
		n.Level = number(attr.Value)
	case "PRECACHE":
		switch n.Precache = ""; attr.Choice() {
		case "YES":
			n.Precache = PrecacheYes
		case "NO":
			n.Precache = PrecacheNo
		}
	case "SHOW":
		n.Usages = withUsage(n.Usages, Usage(attr.Choice()))
	case "ISVISIBLE", "ISCLONABLE", "MIMETYPE", "PRIORITY":
		n.readDraftAttr(attr)
	}
}

func (r *reader) readPart(node *Node, part *syntax.Element, in scope) {
	if !node.Source.Def.Holds(part.Def) {
		return
	}
	switch part.Name {
	case "LOGO", "ICON":
		node.Logos = append(node.Logos, r.logo(part, in))
	case "USAGE":
		usage := Usage(part.Choice("VALUE"))
		node.Usages = withUsage(node.Usages, usage)
		if usage == UsageDesktopComponent && node.Desktop == nil {
			node.Desktop = readDesktopItem(part)
		}
	case "SCHEDULE":
		if node.Schedule == nil {
			node.Schedule = ReadSchedule(part)
		}
	case "LOG":
		node.Log = node.Log || part.Choice("VALUE") != ""
	case "SOFTPKG":
		node.Packages = append(node.Packages, r.softwarePackage(part, in))
	case "INTROURL", "INTROURI":
		node.URL = cmp.Or(node.URL, in.resolve(writtenURL(part)))
	default:
		if part.Def.Dialect == vocabulary.DraftMetadata {
			node.metadata().read(part, in)
		}
	}
}

func withUsage(usages []Usage, usage Usage) []Usage {
	if usage == "" || slices.Contains(usages, usage) {
		return usages
	}
	return append(usages, usage)
}

func (r *reader) logo(e *syntax.Element, in scope) Logo {
	return Logo{URL: in.resolve(e.Value("HREF")), Style: logoStyle(e, r.draft)}
}

// LogoStyle is the style that a LOGO or ICON element has in the model.
func (d *Document) LogoStyle(e *syntax.Element) LogoStyle { return logoStyle(e, d.Draft) }

func logoStyle(e *syntax.Element, draft bool) LogoStyle {
	switch {
	case e.Name == "ICON":
		return LogoIcon
	case e.Attr("STYLE") == nil && (draft || e.Attr("TYPE") != nil):
		return draftLogoStyle(e)
	}
	return LogoStyle(choiceOrWord(e, "STYLE"))
}

// ReadSchedule reads a SCHEDULE element.
func ReadSchedule(e *syntax.Element) *schedule.Schedule {
	latest := e.Child("LATESTTIME")
	s := &schedule.Schedule{
		Interval: Length(e.Child("INTERVALTIME")), Earliest: Length(e.Child("EARLIESTTIME")),
		Latest: Length(latest), HasLatest: latest != nil,
	}
	s.Start, _ = schedule.ParseDate(cmp.Or(e.Value("STARTDATE"), Text(e.Child("STARTDATE"))))
	s.Stop, _ = schedule.ParseDate(cmp.Or(e.Value("STOPDATE"), Text(e.Child("ENDDATE"))))
	if zone, ok := schedule.ParseOffset(e.Value("TIMEZONE")); ok {
		s.Zone = &zone
	} else if s.Start.HasOffset {
		s.Zone = new(s.Start.Offset)
	} else if s.Stop.HasOffset {
		s.Zone = new(s.Stop.Offset)
	}
	return s
}

func readDesktopItem(usage *syntax.Element) *DesktopItem {
	allowed := func(name string) bool { return usage.Child(name).Choice("VALUE") != "No" }
	item := &DesktopItem{
		OpenAs: cmp.Or(usage.Child("OPENAS").Choice("VALUE"), "HTML"),
		Width:  number(usage.Child("WIDTH").Value("VALUE")), Height: number(usage.Child("HEIGHT").Value("VALUE")),
		CanResizeX: allowed("CANRESIZEX"), CanResizeY: allowed("CANRESIZEY"),
	}
	if usage.Child("CANRESIZE") != nil {
		item.CanResizeX, item.CanResizeY = allowed("CANRESIZE"), allowed("CANRESIZE")
	}
	return item
}

func readLogTarget(e *syntax.Element, in scope) *LogTarget {
	target := &LogTarget{
		URL:          in.resolve(e.Value("HREF")),
		Method:       cmp.Or(e.Choice("METHOD"), "POST"),
		Scope:        cmp.Or(LogScope(e.Choice("SCOPE")), ScopeAll),
		PurgeMinutes: int(Length(e.Child("PURGETIME")) / time.Minute),
	}
	for _, child := range e.Children {
		if child.Name == "HTTP-EQUIV" {
			target.Headers = append(target.Headers, Header{word(child, "NAME"), word(child, "VALUE")})
		}
	}
	return target
}
