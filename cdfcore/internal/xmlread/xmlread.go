// Package xmlread reads the XML of feeds, sitemaps and OPML lists, faults and all.
package xmlread

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
)

// Decode is cdfcore.Decode for a format that has no diagnostics: bytes that do not fit are an error.
func Decode(data []byte, options cdfcore.Options) (string, error) {
	text, encoding, err := cdfcore.Decode(data, options)
	if err == nil && len(encoding.Undecodable) > 0 {
		err = fmt.Errorf("line %d has bytes that are not %s: the file must declare the encoding that it is saved in",
			1+strings.Count(text[:encoding.Undecodable[0]], "\n"), encoding.Name)
	}
	return text, err
}

// Tidy drops what would stop encoding/xml and means nothing: the declaration and control characters.
// Lines keep their numbers.
func Tidy(text string) string {
	if start := len(text) - len(strings.TrimLeft(text, " \t\r\n\uFEFF")); strings.HasPrefix(strings.ToLower(text[start:min(start+6, len(text))]), "<?xml ") {
		if declaration, rest, closed := strings.Cut(text, "?>"); closed {
			text = rest
			if lines := strings.Count(declaration, "\n"); lines > 0 {
				text = strings.Repeat("\n", lines) + rest
			}
		}
	}
	return Legal(text)
}

// Legal drops the characters that XML does not allow.
func Legal(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, text)
}

// NewDecoder reads text as leniently as feed readers do: HTML entities, a bare "&", unquoted
// attributes and missing end tags all pass.
func NewDecoder(text string) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(Tidy(text)))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}

// Root is the name of the first element in lower case, without its prefix, or "" if there is none near the start.
func Root(text string) string {
	for scanner := (Scanner{Rest: text[:min(len(text), 16<<10)]}); scanner.Rest != ""; {
		if token := scanner.Next(); token.Kind == Start {
			return token.Local()
		}
	}
	return ""
}

// Unmarshal reads the root element into v.
func Unmarshal(text string, v any) error {
	decoder := NewDecoder(text)
	if err := decoder.Decode(v); err != nil {
		return Explain(err)
	}
	return Finish(decoder)
}

// Finish must be called when the root element has ended. A lenient decoder takes a stray end tag
// to close every open element, and reports it only when asked for one token more.
func Finish(decoder *xml.Decoder) error {
	if _, err := decoder.Token(); err != nil && !errors.Is(err, io.EOF) {
		return Explain(err)
	}
	return nil
}

// Explain rewords an error of encoding/xml so that it can follow "the feed" or "the sitemap".
func Explain(err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !ok && strings.Contains(err.Error(), "max depth"):
		return errors.New("nests its elements too deep")
	case !ok:
		return fmt.Errorf("cannot be read: %w", err)
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return fmt.Errorf("is cut short: it ends on line %d, before its closing tags", syntax.Line)
	case strings.HasPrefix(syntax.Msg, "unexpected end element"):
		return fmt.Errorf("is not well-formed XML: on line %d, %s closes nothing that is open", syntax.Line, strings.TrimPrefix(syntax.Msg, "unexpected end element "))
	}
	return fmt.Errorf("is not well-formed XML: on line %d, %s", syntax.Line, syntax.Msg)
}
