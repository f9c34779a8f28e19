package feed

import (
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
)

const (
	// maxText is past any title, date or URL that a crawl would take.
	maxText = 16 << 10
	// maxRepeats bounds the links of one post, and maxPrefixes the namespaces that are told apart.
	maxRepeats, maxPrefixes = 64, 32
)

// mender splits a feed into parts.
type mender struct {
	xmlread.Scanner
	escaper *escaper
	// prefixes turn a prefix as written, with its colon, into the usual one.
	prefixes   map[string]string
	head, post part
	// current is one of those two.
	current *part
	// closed says that the feed has had its end tag, and no post since.
	closed, isRSS bool
	takePost      func(head, post *part) error
	takeUnlisted  func(head *part, attributes map[string]string) error
}

// run hands over each post as it ends, and returns the head.
func (m *mender) run(feed string) (*part, error) {
	m.Rest, m.prefixes, m.current = feed, map[string]string{"a10:": "atom:"}, &m.head
	for m.Rest != "" {
		var err error
		switch token := m.Next(); token.Kind {
		case xmlread.Start:
			err = m.start(token)
		case xmlread.End:
			err = m.end(m.nameOf(token))
		default:
		}
		if err != nil {
			return nil, err
		}
	}
	if !m.closed {
		return nil, fmt.Errorf("is cut short: it ends on line %d, before its closing tags", xmlread.Line(feed))
	}
	return &m.head, nil
}

func (m *mender) nameOf(tag xmlread.Token) string {
	name := tag.Name
	colon := strings.IndexByte(name, ':') + 1
	if usual, known := m.prefixes[name[:colon]]; known && usual != name[:colon] {
		name = usual + name[colon:]
	}
	if alias, found := aliases[name]; found {
		return alias
	}
	return name
}

// attributes are those of the tag that are read. It also learns the namespaces that the tag declares.
func (m *mender) attributes(tag xmlread.Token) (kept map[string]string) {
	for name, value := range tag.Attributes {
		switch name {
		case "href", "url", "src", "rel", "type", "mode", "title", "updated", "ispermalink", "xml:base", "rdf:about":
			if kept == nil {
				kept = map[string]string{}
			}
			if len(value) <= maxText {
				kept[name] = value
			}
		default:
			if prefix, declares := strings.CutPrefix(name, "xmlns:"); declares && len(m.prefixes) < maxPrefixes {
				if usual, known := usualPrefix(value); known {
					m.prefixes[prefix+":"] = strings.TrimPrefix(usual+":", ":")
				}
			}
		}
	}
	return kept
}

func (m *mender) start(tag xmlread.Token) error {
	attributes := m.attributes(tag)
	if tag.Name == "feed" && !m.isRSS {
		m.prefixes[""] = "atom:"
	}
	name := m.nameOf(tag)
	switch role := roles[name]; {
	case role == root || role == channel:
		m.isRSS, m.closed = m.isRSS || name == "rss", tag.Empty()
		if base := attributes["xml:base"]; base != "" && len(m.head.bases) < 2 {
			m.head.bases = append(m.head.bases, base)
		}
	case role == post:
		if err := m.endPost(); err != nil {
			return err
		}
		m.post = part{xml: m.post.xml[:0], names: m.post.names[:0], bases: []string{attributes["xml:base"]}, about: attributes["rdf:about"]}
		m.current, m.closed = &m.post, false
		if tag.Empty() {
			return m.endPost()
		}
	case name == "channelbar:unlisted":
		return m.takeUnlisted(&m.head, attributes)
	case name == "link" && attributes["href"] != "":
		m.current.write("atom:link", attributes, "")
	case role == pointer && attributes != nil:
		m.current.write(name, attributes, "")
	case role == text || role == body || role == pointer:
		m.readField(tag, name, attributes)
	case (role == group || role == other) && !tag.Empty() && len(m.current.open) < maxRepeats:
		m.current.open = append(m.current.open, opened{name, len(m.current.xml), len(m.current.names)})
	}
	return nil
}

func (m *mender) end(name string) error {
	switch role := roles[name]; role {
	case root, channel:
		// RSS 1.0 has its posts after the channel.
		m.closed = m.closed || role == root || m.isRSS
		return m.endPost()
	case post:
		return m.endPost()
	case group, other:
		m.current.close(name, role == group && m.current == &m.head)
	default:
	}
	return nil
}

func (m *mender) endPost() error {
	if m.current != &m.post {
		return nil
	}
	m.current = &m.head
	return m.takePost(&m.head, &m.post)
}

// readField reads up to the element's end tag or, if that is missing, to the first tag that cannot be inside it.
func (m *mender) readField(tag xmlread.Token, name string, attributes map[string]string) {
	raw, length, depth, markup := m.Rest, 0, 1, false
	for !tag.Empty() && m.Rest != "" {
		token := m.Next()
		if token.Kind == xmlread.Start || token.Kind == xmlread.End {
			if token.Name == tag.Name && token.Kind == xmlread.End {
				if depth--; depth == 0 {
					break
				}
			} else if m.interrupts(token, roles[name]) {
				m.Rest = raw[length:]
				break
			} else if token.Name == tag.Name && !token.Empty() {
				depth++
			}
			markup = markup || token.Kind == xmlread.Start
		}
		length += len(token.Raw)
	}
	m.current.write(name, attributes, m.current.content(m.escaper, name, attributes, raw[:length], markup))
}

func (m *mender) interrupts(tag xmlread.Token, within role) bool {
	switch role := roles[m.nameOf(tag)]; role {
	case root, channel, post:
		return true
	case text, body, pointer:
		return tag.Kind == xmlread.Start && (within != body || !inHTML(tag.Name))
	default:
		return within != body && role != 0
	}
}
