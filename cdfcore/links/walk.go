package links

import (
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	// maxInlinePages bounds srcdoc inside srcdoc, each level of which is decoded again.
	maxInlinePages = 4
	// A long base and many short links would multiply into gigabytes. So a longer BASE is ignored,
	// and all of a document's URLs together get an allowance, and so much for each of its bytes.
	maxBaseBytes    = 8 << 10
	urlAllowance    = 2 << 20
	urlBytesPerByte = 3
)

// content is what a spot holds once its quoting is undone.
type content uint8

const (
	oneURL content = iota
	urlList
	srcset
	styleRules
	refreshValue
	inlinePage
	// rawStyle is styleRules that must come out with nothing like a tag.
	rawStyle
	// The rest are edits, made only from the spot's mode on.
	fixedText
	policyHead
)

// renaming makes an element or attribute one that no browser knows.
const renaming = "x-"

// spot is a range of bytes that may have to change. A list of spots is in order and never overlaps.
type spot struct {
	start, end int
	// text is what a fixedText becomes.
	text     string
	content  content
	quoting  quoting
	kind     Kind
	use      Use
	mode     Mode
	noFollow bool
}

// page is what a scan of markup or CSS yields.
type page struct {
	spots []spot
	// base is the first BASE's address, if its end is not 0.
	base spot
	// doctype is set when the page opens with one.
	doctype  []byte
	noFollow bool
}

// walker visits each URL under a list of spots, descending into values that hold several.
type walker struct {
	text   *text
	base   weburl.URL
	mode   Mode
	policy string
	visit  func(ref string, at spot) string

	// rebased is set under a BASE that points elsewhere, where even "#top" leaves the page.
	rebased     bool
	inlineDepth int
	urlBytes    int
	refresh     string
}

func (w *walker) page(buffer, source []byte, p page) (out []byte, changed bool) {
	if p.base.end > 0 {
		ref := trimURL(w.unquote(source, p.base, w.inlineDepth > 0))
		if base, err := w.base.Resolve(w.text.encodeQuery(string(ref))); err == nil && !isInline(string(ref)) && len(ref) <= maxBaseBytes {
			w.rebased = w.rebased || base.WithoutFragment() != w.base.WithoutFragment()
			w.base = base
		}
	}
	return w.walk(buffer, source, p.spots, w.inlineDepth > 0)
}

// walk copies nothing until a spot changes. The source is UTF-8 if decoded is set, and otherwise
// still in the document's encoding.
func (w *walker) walk(buffer, source []byte, spots []spot, decoded bool) (out []byte, changed bool) {
	copied := 0
	for _, s := range spots {
		replacement, replace := w.replace(source, s, decoded)
		if !replace {
			continue
		}
		if !changed {
			out, changed = slices.Grow(buffer, len(source)+min(48*len(spots), len(source)+48)), true
		}
		out = s.quoting.append(append(out, source[copied:s.start]...), replacement)
		copied = s.end
	}
	if !changed {
		return source, false
	}
	return append(out, source[copied:]...), true
}

func (w *walker) replace(source []byte, s spot, decoded bool) (replacement string, changed bool) {
	switch s.content {
	case fixedText:
		return s.text, w.mode >= s.mode
	case policyHead:
		if w.mode < s.mode || w.policy == "" {
			return "", false
		}
		return `<head xmlns="http://www.w3.org/1999/xhtml">` + policyTag(w.policy) + `</head>`, true
	case oneURL:
		return w.url(string(trimURL(w.unquote(source, s, decoded))), s)
	}
	value := source[s.start:s.end]
	if s.quoting != unquoted {
		value, decoded = w.unquote(source, s, decoded), true
	}
	switch s.content {
	case urlList:
		value, changed = w.walk(nil, value, scanList(value), decoded)
	case srcset:
		value, changed = w.walk(nil, value, scanSrcset(value), decoded)
	case styleRules:
		value, changed = w.walk(nil, value, w.text.scanCSS(value, decoded), decoded)
	case rawStyle:
		value, _ = w.walk(nil, value, w.text.scanCSS(value, decoded), decoded)
		value, changed = untagCSS(value), true
	case refreshValue:
		value, changed = w.refreshValue(value)
	case inlinePage:
		value, changed = w.inlinePage(value)
	}
	if !changed {
		return "", false
	}
	return string(value), true
}

func (w *walker) unquote(source []byte, s spot, decoded bool) []byte {
	value := source[s.start:s.end]
	if !decoded {
		value = w.text.decode(value)
	}
	return s.quoting.undo(value)
}

func (w *walker) url(ref string, at spot) (replacement string, changed bool) {
	if ref == "" || ref[0] == '#' {
		if !w.rebased || at.kind != Hyperlink {
			return "", false
		}
	} else if isInline(ref) {
		replacement, changed = disarm(withoutBreaks(ref), at.kind, at.use)
		return replacement, changed && w.mode > Verbatim
	}
	replacement = w.visit(ref, at)
	return replacement, replacement != ref
}

func (w *walker) link(ref string, at spot) Link {
	link := Link{Ref: ref, Kind: at.kind, Use: at.use, RelNoFollow: at.noFollow}
	if w.urlBytes < urlAllowance+urlBytesPerByte*len(w.text.body) {
		link.URL, _ = w.base.Resolve(w.text.encodeQuery(ref))
		w.urlBytes += len(link.URL.String())
	}
	return link
}

func (w *walker) refreshValue(value []byte) (out []byte, changed bool) {
	delay, target, ok := scanRefresh(value)
	if !ok {
		return value, false
	}
	ref := string(trimURL(value[target.start:target.end]))
	if replacement, replace := w.url(ref, spot{kind: Refresh}); replace {
		ref, changed = replacement, true
		value = append(append(value[:target.start:target.start], ref...), value[target.end:]...)
	}
	if w.refresh == "" && w.inlineDepth == 0 && !isInline(ref) {
		w.refresh = FormatRefresh(delay, ref)
	}
	return value, changed
}

func (w *walker) inlinePage(value []byte) (out []byte, changed bool) {
	if w.inlineDepth == maxInlinePages || w.mode > Verbatim && w.text.format == formatXML {
		return nil, w.mode > Verbatim
	}
	base, rebased := w.base, w.rebased
	w.inlineDepth++
	inline, _ := scanMarkup(value, false, w.mode > Verbatim)
	out, changed = w.page(nil, value, inline)
	w.inlineDepth--
	w.base, w.rebased = base, rebased
	return out, changed
}

// isInline reports whether the URL holds its own content, so that there is nothing to fetch.
func isInline(ref string) bool {
	if ref == "" {
		return false
	}
	switch ref[0] | 0x20 {
	case 'd':
		return hasScheme(withoutBreaks(ref), "data:")
	case 'j':
		return hasScheme(withoutBreaks(ref), "javascript:")
	case 'a':
		return hasScheme(ref, "about:")
	}
	return false
}

// withoutBreaks drops what a URL parser does.
func withoutBreaks(ref string) string {
	if !strings.ContainsAny(ref, "\t\n\r") {
		return ref
	}
	return strings.NewReplacer("\t", "", "\n", "", "\r", "").Replace(ref)
}

func hasScheme(ref, scheme string) bool {
	return len(ref) >= len(scheme) && strings.EqualFold(ref[:len(scheme)], scheme)
}

func trimURL(ref []byte) []byte {
	for len(ref) > 0 && ref[0] <= ' ' {
		ref = ref[1:]
	}
	for len(ref) > 0 && ref[len(ref)-1] <= ' ' {
		ref = ref[:len(ref)-1]
	}
	return ref
}
