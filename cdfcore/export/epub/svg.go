package epub

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/charset"

	"github.com/channelbar/channelbar/cdfcore/article"
)

const svgSpace = "http://www.w3.org/2000/svg"

// drawn are the elements of a still drawing.
var drawn = strings.Fields(`svg g defs symbol use title desc style path rect circle ellipse line polyline polygon text tspan textPath
	marker pattern clipPath mask linearGradient radialGradient stop image`)

// outsideReference matches CSS that loads another file.
var outsideReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)@import|@font-face|\\|url\(\s*["']?[^#"'\s]`) })

// plainSVG gives a drawing without what runs, links or loads, and without its editor's notes. It is nil for anything else.
func plainSVG(data []byte) []byte {
	in := xml.NewDecoder(bytes.NewReader(data))
	in.CharsetReader, in.Entity = charset.NewReaderLabel, xml.HTMLEntity
	out := []byte(declaration)
	var open []string
	for {
		token, err := in.Token()
		if err != nil {
			if errors.Is(err, io.EOF) && len(out) > len(declaration) {
				return out
			}
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if len(open) == 0 && (name != "svg" || len(out) > len(declaration)) {
				return nil
			}
			if name == "a" || name == "switch" {
				name, token.Attr = "g", nil
			}
			if token.Name.Space != svgSpace || !slices.Contains(drawn, name) || name == "image" && !slices.ContainsFunc(token.Attr, isOwnReference) {
				_ = in.Skip() // The next token reports the fault again.
				continue
			}
			out, open = appendStart(out, name, token.Attr, len(open) == 0), append(open, name)
		case xml.EndElement:
			out, open = fmt.Appendf(out, "</%s>", open[len(open)-1]), open[:len(open)-1]
		case xml.CharData:
			if len(open) > 0 && (open[len(open)-1] != "style" || !outsideReference().Match(token)) {
				out = article.AppendEscaped(out, string(token))
			}
		}
	}
}

func isOwnReference(a xml.Attr) bool {
	return a.Name.Local == "href" && (strings.HasPrefix(a.Value, "#") || strings.HasPrefix(a.Value, "data:image/"))
}

func appendStart(out []byte, name string, attributes []xml.Attr, isRoot bool) []byte {
	if out = append(append(out, '<'), name...); isRoot {
		out = append(out, ` xmlns="`+svgSpace+`" xmlns:xlink="http://www.w3.org/1999/xlink"`...)
	}
	if i := slices.IndexFunc(attributes, isOwnReference); i >= 0 {
		out = fmt.Appendf(out, ` xlink:href="%s"`, escape(attributes[i].Value))
	}
	for _, a := range attributes {
		key := a.Name.Local
		if a.Name.Space == "" && !slices.Contains([]string{"xmlns", "href", "version", "role", "content"}, key) && !outsideReference().MatchString(a.Value) &&
			!strings.HasPrefix(key, "on") && !strings.HasPrefix(key, "data-") && !strings.HasPrefix(key, "aria-") && key != "filter" {
			out = fmt.Appendf(out, ` %s="%s"`, key, escape(a.Value))
		}
	}
	return append(out, '>')
}
