package feed

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// JSON Feed is read with encoding/json. gofeed refuses the numeric ids that the format allows.
type jsonFeed struct {
	Version     string `json:"version"`
	Title       string `json:"title"`
	Description string `json:"description"`
	HomePage    string `json:"home_page_url"`
	Self        string `json:"feed_url"`
	Icon        string `json:"icon"`
	Favicon     string `json:"favicon"`
	Expired     bool   `json:"expired"`
	Items       []*struct {
		ID          json.RawMessage `json:"id"`
		URL         string          `json:"url"`
		ExternalURL string          `json:"external_url"`
		Title       string          `json:"title"`
		Summary     string          `json:"summary"`
		HTML        string          `json:"content_html"`
		Text        string          `json:"content_text"`
		Published   string          `json:"date_published"`
		Modified    string          `json:"date_modified"`
		Attachments []struct {
			URL string `json:"url"`
		} `json:"attachments"`
	} `json:"items"`
}

// ReadJSON reads JSON Feed 1 or 1.1, found at address.
func ReadJSON(text string, address weburl.URL) (*Feed, error) {
	ready, err := prepareJSON(text)
	if err != nil {
		return nil, fmt.Errorf("the JSON feed %w", err)
	}
	text = ready.text
	var source jsonFeed
	err = json.Unmarshal([]byte(text), &source)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:syntax.Offset], "\n")
		if strings.Contains(err.Error(), "unexpected end") {
			return nil, fmt.Errorf("the JSON feed is cut short: it ends on line %d, before its closing brackets", line)
		}
		return nil, fmt.Errorf("the JSON feed is not valid JSON: on line %d, %w", line, err)
	}
	if !strings.Contains(source.Version, "jsonfeed.org") {
		return nil, errors.New(`this is JSON but not a JSON Feed: it has no "version" that names jsonfeed.org`)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the JSON feed cannot be read: on line %d, %q may not be of type %s",
			1+strings.Count(text[:mismatch.Offset], "\n"), mismatch.Field, mismatch.Value)
	}
	if len(source.Items) > MaxPosts {
		return nil, fmt.Errorf("the JSON feed %w", errTooManyPosts)
	}
	base := ownAddress(address, source.Self, source.HomePage)
	feed := &Feed{
		Title:    plain.Line(source.Title, maxTitle),
		Abstract: plain.Line(source.Description, plain.AbstractLength),
		Site:     resolve(base, source.HomePage),
		Self:     base.String(),
		Icon:     resolve(base, source.Favicon),
		Logo:     resolve(base, source.Icon),
	}
	feed.follow(hints{expired: source.Expired})
	for _, item := range source.Items {
		if item == nil {
			continue
		}
		item.HTML, _ = ready.aside(item.HTML)
		item.Text, _ = ready.aside(item.Text)
		post := Post{
			URL:      resolve(base, item.URL, item.ExternalURL),
			Title:    plain.Line(item.Title, maxTitle),
			Abstract: plain.Line(item.Summary, plain.AbstractLength),
			Date:     date(item.Modified, item.Published),
			HTML:     item.HTML,
		}
		if post.HTML == "" {
			post.HTML = paragraphs(cmp.Or(item.Text, item.Summary))
		}
		if json.Unmarshal(item.ID, &post.ID) != nil {
			post.ID = string(item.ID)
		}
		for _, attachment := range item.Attachments {
			post.Attachments = append(post.Attachments, resolve(base, attachment.URL))
		}
		feed.add(post)
	}
	return feed, nil
}
