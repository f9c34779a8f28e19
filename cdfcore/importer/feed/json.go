package feed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// gofeed refuses a whole JSON Feed for one value of an unexpected type, such as the numeric ids that the format allows.
type jsonFeed struct {
	Version     scalar         `json:"version"`
	Title       scalar         `json:"title"`
	Description scalar         `json:"description"`
	HomePage    scalar         `json:"home_page_url"`
	Self        scalar         `json:"feed_url"`
	Icon        scalar         `json:"icon"`
	Favicon     scalar         `json:"favicon"`
	Expired     scalar         `json:"expired"`
	Items       list[jsonItem] `json:"items"`
}

type jsonItem struct {
	ID          scalar               `json:"id"`
	URL         scalar               `json:"url"`
	ExternalURL scalar               `json:"external_url"`
	Title       scalar               `json:"title"`
	Summary     scalar               `json:"summary"`
	HTML        scalar               `json:"content_html"`
	Text        scalar               `json:"content_text"`
	Published   scalar               `json:"date_published"`
	Modified    scalar               `json:"date_modified"`
	Attachments list[jsonAttachment] `json:"attachments"`
}

type jsonAttachment struct {
	URL scalar `json:"url"`
}

func (jsonItem) most() int       { return MaxPosts + 1 }
func (jsonAttachment) most() int { return 8 }

// scalar is a string, or a number or truth value as written. Anything else is empty.
type scalar string

func (s *scalar) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if kind := in.PeekKind(); kind == '{' || kind == '[' || kind == 'n' {
		return in.SkipValue()
	}
	token, err := in.ReadToken()
	if err == nil {
		*s = scalar(token.String())
	}
	return err
}

// list holds the first objects of an array, and passes over all else.
type list[T interface{ most() int }] struct {
	given   bool
	objects []*T
}

func (l *list[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if l.given = in.PeekKind() == '['; !l.given {
		return in.SkipValue()
	}
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != ']' {
		if in.PeekKind() != '{' || len(l.objects) == (*new(T)).most() {
			err = in.SkipValue()
			continue
		}
		l.objects = append(l.objects, new(T))
		err = json.UnmarshalDecode(in, l.objects[len(l.objects)-1])
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

// ReadJSON reads JSON Feed 1 or 1.1, found at address.
func ReadJSON(text string, address weburl.URL) (*Feed, error) {
	var source jsonFeed
	in := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := json.UnmarshalDecode(in, &source); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the JSON feed is cut short: it ends on line %d, before its closing brackets", xmlread.Line(text))
	} else if err != nil {
		offset := in.InputOffset()
		if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = fault.ByteOffset
		}
		return nil, fmt.Errorf("the JSON feed is not valid JSON: the fault is on line %d, at %.20q", xmlread.Line(text[:offset]), text[offset:min(len(text), int(offset)+80)])
	}
	if !strings.Contains(string(source.Version), "jsonfeed.org") && (source.Title == "" || !source.Items.given) {
		return nil, errors.New(`this is JSON but not a JSON Feed: it has neither a "version" that names jsonfeed.org, nor a "title" and "items"`)
	}
	b := &builder{hints: hints{expired: source.Expired == "true"}}
	base := b.ownAddress(address, string(source.Self), string(source.HomePage))
	b.feed = Feed{
		Title:    plain.Line(string(source.Title), maxTitle),
		Abstract: plain.Line(string(source.Description), plain.AbstractLength),
		Site:     b.resolve(base, string(source.HomePage)),
		Self:     base.String(),
		Icon:     b.resolve(base, string(source.Favicon)),
		Logo:     b.resolve(base, string(source.Icon)),
	}
	for _, item := range source.Items.objects {
		if err := b.add(item.post(b, base), string(item.Modified), string(item.Published)); err != nil {
			return nil, fmt.Errorf("the JSON feed %w", err)
		}
	}
	return b.finish(), nil
}

func (item *jsonItem) post(b *builder, base weburl.URL) Post {
	post := Post{
		ID:       string(item.ID),
		URL:      b.resolve(base, string(item.URL), string(item.ExternalURL)),
		Title:    plain.Line(string(item.Title), maxTitle),
		Abstract: plain.Line(string(item.Summary), plain.AbstractLength),
		HTML:     string(item.HTML),
	}
	if post.URL == "" && weburl.IsWeb(post.ID) {
		post.URL = b.resolve(base, post.ID)
	}
	if post.HTML == "" {
		post.HTML = b.paragraphs(string(cmp.Or(item.Text, item.Summary)))
	}
	for _, attachment := range item.Attachments.objects {
		post.Attachments = append(post.Attachments, b.resolve(base, string(attachment.URL)))
	}
	return post
}
