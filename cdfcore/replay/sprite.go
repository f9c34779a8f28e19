package replay

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// sprite is an SVG file whose drawings a page uses. They are copied to the end of the page, with
// what they refer to, under ids of their own.
type sprite struct {
	file   *snapshot.File
	prefix string
	byID   map[string]*html.Node
	styles []string
	wanted []*html.Node
}

var (
	plainName   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
	localURL    = regexp.MustCompile(`url\(\s*['"]?#[^'")\s]+`)
	cssComment  = regexp.MustCompile(`(?s)/\*.*?\*/`)
	cssSelector = regexp.MustCompile(`[^{}@;]+\{|@[^{};]*[{;]`)
)

// undrawn are the elements that draw nothing, or that are not SVG inside.
var undrawn = []string{"script", "style", "title", "desc", "metadata", "foreignObject"}

func (s *saving) symbol(file *snapshot.File, fragment string) (target string, ok bool) {
	index := slices.IndexFunc(s.sprites, func(known *sprite) bool { return known.file == file })
	if index < 0 {
		body, ok := s.load(file)
		if !ok {
			return "", false
		}
		index = len(s.sprites)
		s.sprites = append(s.sprites, readSprite(file, body, fmt.Sprintf("sprite%d-", index)))
	}
	if id, err := url.PathUnescape(fragment); err == nil {
		fragment = id
	}
	return s.sprites[index].want(fragment), true
}

func readSprite(file *snapshot.File, body []byte, prefix string) *sprite {
	s := &sprite{file: file, prefix: prefix, byID: map[string]*html.Node{}}
	root, err := html.Parse(bytes.NewReader(document(file, body).UTF8()))
	if err != nil {
		return s
	}
	for node := range root.Descendants() {
		if node.Namespace != "svg" {
			continue
		}
		// An address with no fragment stands for the whole drawing.
		ids := []string{""}
		for _, a := range node.Attr {
			if a.Key == "id" {
				ids = append(ids, a.Val)
			}
		}
		for _, id := range ids {
			if s.byID[id] == nil {
				s.byID[id] = node
			}
		}
		if node.Data == "style" && node.FirstChild != nil {
			s.styles = append(s.styles, node.FirstChild.Data)
		}
	}
	return s
}

// want gives the fragment under which the page will have that element.
func (s *sprite) want(id string) string {
	node := s.byID[id]
	if node != nil && !slices.Contains(s.wanted, node) {
		s.wanted = append(s.wanted, node)
	}
	if node != nil && id == "" {
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "id" })
		node.Attr = append(node.Attr, html.Attribute{Key: "id"})
	}
	return "#" + s.prefix + id
}

// ending is the markup for all the drawings that the page has asked for.
func (s *saving) ending() string {
	var out strings.Builder
	for _, sprite := range s.sprites {
		drawings := document(sprite.file, sprite.markup())
		drawings.ContentType = "text/html; charset=utf-8"
		target := func(link links.Link) string { return s.target(s.name, link) }
		out.Write(links.Rewrite(drawings, links.Options{Map: target, Mode: links.Served}).Body)
	}
	return out.String()
}

func (s *sprite) markup() []byte {
	// Gradients do not paint from inside display:none.
	out := []byte(`<svg xmlns="http://www.w3.org/2000/svg" aria-hidden="true" width="0" height="0"` +
		` style="position:absolute;width:0;height:0;margin:0;padding:0;border:0"><defs>`)
	for _, css := range s.styles {
		out = append(appendText(append(out, "<style>"...), s.localise(s.scope(css))), "</style>"...)
	}
	// Writing one element may add those that it refers to.
	for i := 0; i < len(s.wanted) && len(out) < maxEmbedded; i++ {
		out = s.appendNode(out, s.wanted[i])
	}
	return append(out, "</defs></svg>"...)
}

// scope keeps a sprite's rules off the page's own elements.
func (s *sprite) scope(css string) string {
	return cssSelector.ReplaceAllStringFunc(cssComment.ReplaceAllString(css, ""), func(prelude string) string {
		if prelude[0] == '@' {
			return prelude
		}
		selector := strings.ReplaceAll(strings.TrimSuffix(prelude, "{"), "#", "#"+s.prefix)
		return ":is(" + selector + "):where([data-" + s.prefix + "]){"
	})
}

func (s *sprite) localise(css string) string {
	return localURL.ReplaceAllStringFunc(css, func(reference string) string {
		start, id, _ := strings.Cut(reference, "#")
		return start + s.want(id)
	})
}

func (s *sprite) appendNode(out []byte, node *html.Node) []byte {
	if node.Type == html.TextNode {
		return appendText(out, node.Data)
	}
	if node.Namespace != "svg" || !plainName.MatchString(node.Data) || slices.Contains(undrawn, node.Data) {
		return out
	}
	out = fmt.Appendf(out, `<%s data-%s=""`, node.Data, s.prefix)
	written := map[string]bool{"xmlns": true}
	for _, a := range node.Attr {
		if strings.HasSuffix(a.Key, ":href") {
			a.Key = "href"
		}
		if written[a.Key] || !plainName.MatchString(a.Key) || a.Namespace != "" && a.Key != "href" {
			continue
		}
		written[a.Key] = true
		value := s.localise(a.Val)
		if id, local := strings.CutPrefix(a.Val, "#"); local && a.Key == "href" {
			value = s.want(id)
		} else if a.Key == "id" {
			value = s.prefix + a.Val
		}
		out = append(appendText(append(out, " "+a.Key+`="`...), value), '"')
	}
	out = append(out, '>')
	for child := range node.ChildNodes() {
		out = s.appendNode(out, child)
	}
	return append(out, "</"+node.Data+">"...)
}

// appendText writes only ASCII, which is right in whatever encoding the page has.
func appendText(out []byte, text string) []byte {
	for _, r := range text {
		if r > '~' || strings.ContainsRune(`<>&"'`, r) {
			out = fmt.Appendf(out, "&#%d;", r)
		} else {
			out = append(out, byte(r))
		}
	}
	return out
}
