package links

import "bytes"

// element is a group of elements that the scanner treats alike.
type element uint8

const (
	elementOther element = iota
	elementAnchor
	elementBase
	elementDoubtful
	elementEmbed
	elementEmbedded
	elementFlow
	elementForeign
	elementForeignObject
	elementFrame
	elementIframe
	elementLink
	elementMeta
	elementNoscript
	elementObject
	elementParam
	elementPlaintext
	elementPlayer
	elementRawText
	elementScript
	elementStyle
	elementStylesheet
	elementTrack
	elementUse
	elementXmp
)

func elementNamed(name []byte) element {
	switch string(name) {
	case "a", "area":
		return elementAnchor
	case "img", "image", "input", "source", "bgsound",
		"feimage", "pattern", "lineargradient", "radialgradient", "filter", "textpath", "mpath":
		return elementEmbedded
	case "embed":
		return elementEmbed
	case "track":
		return elementTrack
	case "use":
		return elementUse
	case "xmp":
		return elementXmp
	case "div", "p", "span", "br", "table", "ul", "ol", "li", "center", "h1", "h2", "h3", "body":
		// These close an SVG that was left open.
		return elementFlow
	case "frame", "layer", "ilayer":
		return elementFrame
	case "video", "audio":
		return elementPlayer
	case "iframe":
		return elementIframe
	case "title", "textarea", "noembed", "noframes":
		return elementRawText
	case "svg", "math":
		return elementForeign
	case "foreignobject":
		return elementForeignObject
	case "base":
		return elementBase
	case "link":
		return elementLink
	case "meta":
		return elementMeta
	case "noscript", "canvas":
		// Both show their content only where scripts are off.
		return elementNoscript
	case "object":
		return elementObject
	case "param":
		return elementParam
	case "plaintext":
		return elementPlaintext
	case "script":
		return elementScript
	case "select", "template", "frameset":
		// Inside these, a browser may ignore the tag that opens raw text.
		return elementDoubtful
	case "style":
		return elementStyle
	}
	return elementOther
}

// attributeName is a group of attributes that the scanner treats alike.
type attributeName uint8

const (
	attributeOther attributeName = iota
	attributeHref
	attributeSrc
	attributeSrcset
	attributeLazySrc
	attributeLazySrcset
	attributeCharset
	attributeContent
	attributeData
	attributeHTTPEquiv
	attributeKey
	attributeRel
	attributeSrcdoc
	attributeType
	attributeSetting
	// An element may have several of each group from here on.
	attributeXlinkHref
	attributeImage
	attributeMention
	attributePing
	attributeStyle
	attributeIntegrity
	attributeCrossOrigin
	attributeActive
	attributeNamespace
)

func (s *scanner) attributeNamed(start, end int) attributeName {
	name := s.name(start, end)
	switch string(name) {
	case "href":
		return attributeHref
	case "xlink:href":
		return attributeXlinkHref
	case "src":
		return attributeSrc
	case "srcset", "imagesrcset":
		return attributeSrcset
	case "data-src", "data-lazy-src", "data-original":
		return attributeLazySrc
	case "data-srcset", "data-lazy-srcset":
		return attributeLazySrcset
	case "background", "poster", "lowsrc", "dynsrc":
		return attributeImage
	case "action", "formaction", "cite", "longdesc", "manifest", "codebase", "pluginspage":
		return attributeMention
	case "style", "fill", "stroke", "filter", "mask", "clip-path", "cursor", "marker-start", "marker-mid", "marker-end":
		return attributeStyle
	case "ping", "archive":
		return attributePing
	case "charset", "encoding":
		return attributeCharset
	case "content":
		return attributeContent
	case "crossorigin":
		return attributeCrossOrigin
	case "data":
		return attributeData
	case "http-equiv":
		return attributeHTTPEquiv
	case "integrity":
		return attributeIntegrity
	case "name":
		return attributeKey
	case "rel":
		return attributeRel
	case "srcdoc":
		return attributeSrcdoc
	case "type":
		return attributeType
	case "value":
		return attributeSetting
	}
	switch written := s.source[start:end]; {
	case wordAt(written, 0, "on"), string(name) == "attributename" && animatesLink(s.source[end:]):
		return attributeActive
	case s.xml && wordAt(written, 0, "xmlns"):
		return attributeNamespace
	case s.xml && bytes.HasSuffix(written, []byte(":href")):
		return attributeXlinkHref
	}
	return attributeOther
}

// animatesLink reads the value of an attributeName: an animation can set a link to a javascript: URL.
func animatesLink(rest []byte) bool {
	value, _ := attributeValue(rest, skipSpace(rest, min(skipSpace(rest, 0)+1, len(rest))))
	target := rest[value.start:value.end]
	return bytes.Contains(target, []byte("href")) || bytes.Contains(target, []byte("&"))
}
