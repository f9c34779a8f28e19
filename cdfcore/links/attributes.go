package links

import (
	"bytes"
	"slices"
	"strings"
)

// attribute runs from the start of its name to past its closing quote.
type attribute struct {
	name       attributeName
	start, end int
	value      spot
}

// value is that of the current tag's first attribute of the name.
func (s *scanner) value(name attributeName) []byte {
	for _, a := range s.attributes {
		if a.name == name {
			return a.value.quoting.undo(s.source[a.value.start:a.value.end])
		}
	}
	return nil
}

func (s *scanner) keyword(name attributeName) string {
	return strings.ToLower(string(trimURL(s.value(name))))
}

func (s *scanner) count(name attributeName) (n int) {
	for _, a := range s.attributes {
		if a.name == name {
			n++
		}
	}
	return n
}

func (s *scanner) declare(charset []byte) {
	if s.charset == "" {
		s.charset = string(charset)
	}
}

// collect turns the current tag's attributes into spots.
func (s *scanner) collect(element element) {
	var lazySrc, lazySrcset bool
	if element == elementEmbedded || element == elementPlayer || element == elementIframe {
		lazySrc, lazySrcset = isLazyURL(s.value(attributeLazySrc)), isLazyURL(s.value(attributeLazySrcset))
	}
	var httpEquiv string
	if element == elementMeta {
		httpEquiv = s.meta()
	}
	var seen uint32
	for _, a := range s.attributes {
		// A browser ignores a repeat, until the first is removed.
		repeat := a.name < attributeXlinkHref && seen&(1<<a.name) != 0
		seen |= 1 << a.name
		switch {
		case a.name == attributeIntegrity, a.name == attributeActive,
			a.name == attributeHTTPEquiv && httpEquiv == "content-security-policy":
			s.dropAttribute(a, Served)
		case a.name == attributeCrossOrigin:
			s.dropAttribute(a, Saved)
		case a.name == attributeHref && element == elementBase:
			if s.base.end == 0 {
				s.base = a.value
			}
			s.dropAttribute(a, Served)
		case a.name == attributeSrc && lazySrc, a.name == attributeSrcset && lazySrcset:
			// The placeholder stays, for what it is worth, under a name that loads nothing.
			s.replace(a.start, a.start, renaming)
			s.collectValue(a, element, repeat)
		case a.name == attributeLazySrc && lazySrc && !repeat:
			s.promote(a, "src", attributeSrc, element)
		case a.name == attributeLazySrcset && lazySrcset && !repeat:
			s.promote(a, "srcset", attributeSrcset, element)
		case a.name == attributeLazySrc && lazySrc, a.name == attributeLazySrcset && lazySrcset:
			s.replace(a.start, a.start, renaming)
		case a.name == attributeNamespace:
			s.rendered = s.rendered || rendersNamespace(s.source[a.value.start:a.value.end])
		case a.name != attributeContent || httpEquiv == "refresh":
			s.collectValue(a, element, repeat)
		}
	}
}

// isLazyURL tells an address from nothing and from a template that a script would fill in.
func isLazyURL(value []byte) bool { return len(trimURL(value)) > 0 && !bytes.ContainsAny(value, "{<") }

// promote renames a lazy attribute to the one that a script would have copied it to.
func (s *scanner) promote(a attribute, written string, name attributeName, element element) {
	s.replace(a.start, skipTo(s.source, a.start, endsAttributeName), written)
	a.name = name
	s.collectValue(a, element, false)
}

// meta notes a declared encoding or a word to robots, and returns the header that the tag stands for.
func (s *scanner) meta() (httpEquiv string) {
	httpEquiv = s.keyword(attributeHTTPEquiv)
	if s.keyword(attributeKey) == "robots" {
		rules := strings.Fields(strings.ReplaceAll(s.keyword(attributeContent), ",", " "))
		s.noFollow = s.noFollow || slices.Contains(rules, "nofollow") || slices.Contains(rules, "none")
	}
	if s.xml {
		return httpEquiv
	}
	s.declare(s.value(attributeCharset))
	if httpEquiv == "content-type" {
		s.declare([]byte(Charset(string(s.value(attributeContent)))))
	}
	return httpEquiv
}

func (s *scanner) collectValue(a attribute, element element, repeat bool) {
	found := a.value
	if repeat || found.quoting == unquoted {
		return
	}
	ok := true
	found.use = useBy(element)
	switch a.name {
	case attributeHref, attributeXlinkHref:
		found.kind, ok = s.hrefKind(element)
		found.noFollow = element == elementAnchor && slices.Contains(strings.Fields(s.keyword(attributeRel)), "nofollow")
	case attributeSrc:
		found.kind, ok = srcKind(element)
	case attributeImage:
		found.kind = Asset
	case attributeData:
		found.kind, ok = Asset, element == elementObject
	case attributeSetting:
		found.kind, ok = Asset, element == elementParam && isMediaParameter(s.keyword(attributeKey))
	case attributeMention:
		found.kind = Mention
	case attributePing:
		found.content = urlList
	case attributeSrcset:
		found.content, ok = srcset, element == elementEmbedded || element == elementLink
	case attributeStyle:
		found.content, ok = styleRules, bytes.ContainsAny(s.source[found.start:found.end], "(&")
	case attributeContent:
		found.content = refreshValue
	case attributeSrcdoc:
		found.content, ok = inlinePage, element == elementIframe
	default:
		ok = false
	}
	if ok {
		s.add(found)
	}
}

func (s *scanner) hrefKind(element element) (kind Kind, ok bool) {
	switch element {
	case elementAnchor:
		return Hyperlink, true
	case elementLink:
		return relKind(s.keyword(attributeRel)), true
	case elementStylesheet:
		return Style, true
	case elementEmbedded, elementUse:
		return Asset, true
	case elementScript:
		return Script, true
	}
	// Any MathML element can be a link.
	return Mention, s.xml || s.doubtful
}

func srcKind(element element) (kind Kind, ok bool) {
	switch element {
	case elementFrame, elementIframe:
		return Frame, true
	case elementScript:
		return Script, true
	}
	return Asset, element == elementEmbedded || element == elementPlayer || element == elementEmbed || element == elementTrack
}

func useBy(element element) Use {
	switch element {
	case elementObject, elementEmbed, elementParam:
		return Object
	case elementTrack:
		return Guarded
	case elementUse:
		return Symbol
	}
	return Plain
}

func relKind(rel string) Kind {
	kind := Mention
	for token := range strings.FieldsSeq(rel) {
		switch token {
		case "stylesheet":
			return Style
		case "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "preload", "fontdef":
			kind = Asset
		case "modulepreload":
			kind = Script
		}
	}
	return kind
}

func isMediaParameter(name string) bool {
	return name == "movie" || name == "src" || name == "filename" || name == "url"
}
