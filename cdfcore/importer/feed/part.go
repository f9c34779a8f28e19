package feed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
)

// part is a feed's head or one of its posts, as well-formed RSS.
//
// gofeed gives up, or silently stops, at the faults that real feeds have, and holds every element of a
// feed at once. So it gets one mended part at a time, with only the elements that are read.
type part struct {
	xml []byte
	// bodies and titles stand in xml by their numbers. They are nearly all of a feed, and gofeed would copy them bytewise.
	bodies []string
	// bases are the xml:base attributes in force, outermost first, and about is RSS 1.0's identifier.
	bases []string
	about string
	// names are the elements in xml, and open the groups and others that have not ended.
	names []string
	open  []opened
}

// opened is an element, and how much of its part had been written before it.
type opened struct {
	name       string
	xml, names int
}

// content is what stands in the element for its raw content. All of Atom's kinds of text become HTML.
func (p *part) content(e *escaper, name string, attributes map[string]string, raw string, markup bool) string {
	isTitle := strings.HasSuffix(name, "title")
	if roles[name] != body && len(raw) > maxText {
		if !isTitle {
			return ""
		}
		raw = strings.ToValidUTF8(strings.Replace(raw[:maxText], "<![CDATA[", "", 1), "")
	}
	var content string
	switch {
	case name == "atom:title" || roles[name] == body && strings.HasPrefix(name, "atom:"):
		content = e.atomHTML(attributes["type"], attributes["mode"], raw, markup)
	case name == "media:description" && attributes["type"] != "html":
		content = e.paragraphs(xmlread.Content(raw, false))
	default:
		content = xmlread.Content(raw, markup && roles[name] == body)
	}
	if content = strings.TrimSpace(content); roles[name] != body && !isTitle || content == "" || p.has(name) {
		return content
	}
	if isTitle {
		content = xmlread.Legal(content)
	}
	p.bodies = append(p.bodies, content)
	return strconv.Itoa(len(p.bodies) - 1)
}

// body is the body or title that gofeed found a number for.
func (p *part) body(number string) string {
	if i, err := strconv.Atoi(number); err == nil && i < len(p.bodies) {
		return p.bodies[i]
	}
	return ""
}

// has reports whether the part, or the group that is open in it, needs no further element of that name.
func (p *part) has(name string) bool {
	if repeats(name) || len(p.names) >= 2*maxRepeats {
		return len(p.names) >= maxRepeats
	}
	from := 0
	if len(p.open) > 0 {
		from = p.open[len(p.open)-1].names
	}
	return slices.Contains(p.names[from:], name)
}

// spellings are the attributes that gofeed is given. It knows isPermaLink by this spelling only,
// would apply an xml:base wrongly, and gives up at an href or src that net/url does not take.
var spellings = map[string]string{
	"href": "url", "url": "url", "src": "url", "rel": "rel", "type": "type", "ispermalink": "isPermalink", "xml:base": "relativeTo",
}

var escapeXML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

func (p *part) write(name string, attributes map[string]string, content string) {
	target := ""
	for _, key := range []string{"src", "url", "href"} {
		if attributes[key] != "" {
			target = key
		}
	}
	if p.has(name) || content == "" && target == "" {
		return
	}
	p.names = append(p.names, name)
	p.xml = append(append(p.xml, '<'), name...)
	for key, value := range attributes {
		if spelling, read := spellings[key]; read && (spelling != "url" || key == target) {
			p.xml = fmt.Appendf(p.xml, ` %s="%s"`, spelling, escapeXML.Replace(xmlread.Legal(value)))
		}
	}
	p.xml = append(append(p.xml, '>'), escapeXML.Replace(xmlread.Legal(content))...)
	p.xml = append(append(append(p.xml, "</"...), name...), '>')
}

// close wraps what was written since a group began, or drops it. An element that never ends has no effect.
func (p *part) close(name string, keep bool) {
	for i, open := range slices.Backward(p.open) {
		if open.name != name {
			continue
		}
		inner := string(p.xml[open.xml:])
		p.xml, p.names, p.open = p.xml[:open.xml], p.names[:open.names], p.open[:i]
		if keep && inner != "" && !p.has(name) {
			p.names, p.xml = append(p.names, name), fmt.Appendf(p.xml, "<%s>%s</%[1]s>", name, inner)
		}
		return
	}
}
