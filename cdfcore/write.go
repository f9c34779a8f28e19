package cdfcore

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// WriteOptions choose among the forms that a file can take.
type WriteOptions struct {
	// Anchors gives each address as an <A HREF> child, which HTML crawlers such as Netcaster follow.
	Anchors bool
}

// Write gives a channel as a well-formed UTF-8 file in the formatter's layout. LASTMOD is written
// to the minute, which is all that the format has.
func Write(channel *Channel) []byte { return WriteOptions{}.Write(channel) }

// Write is the package's Write, in the chosen form.
func (o WriteOptions) Write(channel *Channel) []byte {
	file := bytes.NewBuffer(make([]byte, 0, likelySize(channel)))
	_ = o.Stream(file, channel) // A buffer takes everything.
	return file.Bytes()
}

// Stream is Write for a file that need not be whole in memory.
func (o WriteOptions) Stream(out io.Writer, channel *Channel) error {
	buffered := bufio.NewWriterSize(out, 32<<10)
	w := writer{WriteOptions: o, markup: markup{out: buffered}}
	w.add(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	w.node(&channel.Node, channel, "")
	return buffered.Flush()
}

// likelySize saves growing the output, which for a large channel would allocate it five times over.
func likelySize(channel *Channel) (size int) {
	const markupPerNode = 128
	for node := range channel.All {
		size += markupPerNode + len(node.URL) - min(len(node.URL), len(node.Base)) + len(node.Title) + len(node.Abstract)
	}
	return size
}

type writer struct {
	WriteOptions
	markup
}

// node writes a channel or item; root is nil below the top.
func (w *writer) node(n *Node, root *Channel, outerBase string) {
	name, base := "ITEM", outerBase
	if root != nil || n.Kind == KindChannel || len(n.Children) > 0 {
		name = "CHANNEL"
	}
	if name == "CHANNEL" && n.Base != "" {
		base = n.Base
	}
	w.open(name)
	if !w.Anchors {
		w.attr("HREF", shortened(n.URL, base))
	}
	w.attr("BASE", when(base != outerBase, base))
	if root != nil {
		w.attr("SELF", root.Self)
	}
	if !n.LastMod.IsZero() {
		w.attr("LASTMOD", FormatLastMod(n.LastMod))
	}
	w.count("LEVEL", n.Level)
	w.attr("PRECACHE", strings.ToUpper(string(n.Precache)))
	w.metadataAttrs(n.Metadata)
	if w.Anchors && n.URL != "" {
		w.open("A", "HREF", n.URL)
		w.closeWithText("A", "")
	}
	w.labels(n.Title, n.Abstract, n.Logos)
	w.metadata(n.Metadata)
	w.usages(n.Usages, n.Desktop)
	w.schedule(n.Schedule)
	if root != nil {
		w.login(root.Login)
		w.logTarget(root.LogTarget)
	}
	if n.Log {
		w.empty("LOG", "VALUE", "document:view")
	}
	for _, p := range n.Packages {
		w.softwarePackage(p)
	}
	for _, child := range n.Children {
		w.node(child, nil, base)
	}
	w.close(name)
}

// shortened is the URL relative to its BASE, where that means the same.
func shortened(url, base string) string {
	if rest, ok := strings.CutPrefix(url, base); ok && base != "" && rest != "" {
		baseURL, _ := weburl.Parse(base)
		if resolved, _ := baseURL.Resolve(CleanURL(rest)); resolved.String() == url {
			return rest
		}
	}
	return url
}

// FormatLastMod writes a time as LASTMOD has it: in GMT, to the minute.
func FormatLastMod(t time.Time) string {
	// Format has a fast path for this layout.
	text := t.UTC().Format(time.RFC3339)
	return text[:len(text)-len(":05Z")]
}

func (w *writer) labels(title, abstract string, logos []Logo) {
	w.text("TITLE", title)
	w.text("ABSTRACT", abstract)
	for _, logo := range logos {
		w.empty("LOGO", "HREF", logo.URL, "STYLE", string(logo.Style))
	}
}

func (w *writer) text(name, text string) {
	if text == "" {
		return
	}
	w.open(name)
	if syntax.Collapse(text) != text {
		w.attr("XML-SPACE", "PRESERVE")
	}
	w.closeWithText(name, text)
}

func (w *writer) usages(usages []Usage, desktop *DesktopItem) {
	if desktop != nil {
		usages = withUsage(usages[:len(usages):len(usages)], UsageDesktopComponent)
	}
	for _, usage := range usages {
		w.open("USAGE", "VALUE", string(usage))
		if usage == UsageDesktopComponent && desktop != nil {
			w.value("OPENAS", desktop.OpenAs)
			w.value("WIDTH", strconv.Itoa(desktop.Width))
			w.value("HEIGHT", strconv.Itoa(desktop.Height))
			w.value("CANRESIZEX", when(!desktop.CanResizeX, "No"))
			w.value("CANRESIZEY", when(!desktop.CanResizeY, "No"))
		}
		w.close("USAGE")
	}
}

func (w *writer) schedule(s *schedule.Schedule) {
	if s == nil {
		return
	}
	w.open("SCHEDULE", "STARTDATE", s.Start.String(), "STOPDATE", s.Stop.String())
	if s.Zone != nil {
		w.attr("TIMEZONE", s.Zone.String())
	}
	w.length("INTERVALTIME", s.Interval)
	if s.Earliest > 0 {
		w.length("EARLIESTTIME", s.Earliest)
	}
	if s.HasLatest || s.Latest > 0 {
		w.length("LATESTTIME", s.Latest)
	}
	w.close("SCHEDULE")
}

func (w *writer) length(name string, length time.Duration) {
	w.open(name)
	w.add(LengthAttrs(length))
	w.close(name)
}

// LengthAttrs writes a length as attributes, each after a space: DAY="1" HOUR="12".
func LengthAttrs(length time.Duration) string {
	var attrs strings.Builder
	m := markup{out: &attrs}
	m.count("DAY", int(length/schedule.Day))
	m.count("HOUR", int(length%schedule.Day/time.Hour))
	m.count("MIN", int(length%time.Hour/time.Minute))
	m.count("SEC", int(length%time.Minute/time.Second))
	if attrs.Len() == 0 {
		m.attr("HOUR", "0")
	}
	return attrs.String()
}

func (w *writer) login(login *Login) {
	if login != nil {
		w.empty("LOGIN", "DOMAIN", login.Domain, "METHOD", login.Method, "USER", login.User, "PASS", login.Password)
	}
}

func (w *writer) logTarget(target *LogTarget) {
	if target == nil {
		return
	}
	w.open("LOGTARGET", "HREF", target.URL, "METHOD", cmp.Or(target.Method, "POST"), "SCOPE", string(target.Scope))
	for _, header := range target.Headers {
		w.empty("HTTP-EQUIV", "NAME", header.Name, "VALUE", header.Value)
	}
	if target.PurgeMinutes > 0 {
		w.open("PURGETIME")
		w.count("HOUR", target.PurgeMinutes/60)
		w.count("MIN", target.PurgeMinutes%60)
		w.close("PURGETIME")
	}
	w.close("LOGTARGET")
}

func (w *writer) metadataAttrs(m *Metadata) {
	if m != nil {
		w.attr("SELF", m.Self)
		w.attr("ISCLONABLE", when(m.IsClonable, "YES"))
		w.attr("MIMETYPE", m.MIMEType)
		w.attr("PRIORITY", m.Priority)
	}
}

func (w *writer) metadata(m *Metadata) {
	if m == nil {
		return
	}
	w.value("Author", m.Author)
	w.value("Publisher", m.Publisher)
	w.value("Copyright", m.Copyright)
	w.value("PublicationDate", m.PublicationDate)
	w.value("Keywords", strings.Join(m.Keywords, ", "))
	w.value("Category", m.Categories...)
	w.categories(m.CategoryDefs)
	for _, rating := range m.Ratings {
		w.empty("Rating", "PICS-LABEL", rating)
	}
	w.value("Authorization", m.Authorization)
	w.value("MinStorage", when(m.MinStorageKB > 0, strconv.Itoa(m.MinStorageKB)))
	w.value("UserSchedule", m.UserSchedule)
}

func (w *writer) categories(categories []CategoryDef) {
	for _, category := range categories {
		w.open("CategoryDef")
		w.value("CategoryName", category.Name)
		w.value("Description", category.Description)
		w.categories(category.Children)
		w.close("CategoryDef")
	}
}

func (w *writer) softwarePackage(p *Package) {
	w.open("SOFTPKG", "NAME", p.Name, "HREF", p.URL, "VERSION", p.Version, "STYLE", p.Style,
		"AUTOINSTALL", when(p.AutoInstall, "YES"), "PRECACHE", when(p.Precache, "YES"))
	w.labels(p.Title, p.Abstract, p.Logos)
	w.usages(p.Usages, nil)
	w.value("LANGUAGE", strings.Join(p.Languages, ";"))
	for _, implementation := range p.Implementations {
		w.implementation(implementation)
	}
	for _, dependency := range p.Dependencies {
		w.open("DEPENDENCY", "ACTION", dependency.Action)
		w.value("LANGUAGE", strings.Join(dependency.Languages, ";"))
		for _, needed := range dependency.Packages {
			w.softwarePackage(needed)
		}
		w.close("DEPENDENCY")
	}
	if p.DeleteOnInstall {
		w.empty("DELETEONINSTALL")
	}
	w.close("SOFTPKG")
}

func (w *writer) implementation(implementation Implementation) {
	w.open("IMPLEMENTATION")
	for _, system := range implementation.Systems {
		w.open("OS", "VALUE", system.Name)
		w.value("OSVERSION", system.Versions...)
		w.close("OS")
	}
	w.value("PROCESSOR", implementation.Processors...)
	w.value("LANGUAGE", strings.Join(implementation.Languages, ";"))
	if codebase := implementation.Codebase; codebase != nil {
		w.open("CODEBASE", "HREF", codebase.URL, "STYLE", codebase.Style, "FILENAME", codebase.Filename)
		w.count("SIZE", codebase.SizeKB)
		w.close("CODEBASE")
	}
	w.close("IMPLEMENTATION")
}

func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}
