package feed

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/importer/internal/dates"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
	"github.com/channelbar/channelbar/internal/core/words"
)

// MaxPosts is the most that a feed may have, and as many URLs as a crawl stores.
const MaxPosts = 20_000

const (
	// maxURLBytes bounds a feed's URLs once they are whole: a long base is repeated in each.
	maxURLBytes = 6 << 20
	// maxTitle is far past any real title, which is kept whole.
	maxTitle = 2000
	// untitledLength is how much of its text names a post that has no title.
	untitledLength = 80
	// maxDateNotes is how many posts are named for their dates. The rest are counted.
	maxDateNotes = 5
)

var (
	errTooManyPosts = errors.New("has more than 20,000 posts, which is the limit")
	errLongURLs     = errors.New("has more than 6 MiB of URLs once they are made whole, which is the limit")
)

// builder gathers a feed in any format.
type builder struct {
	escaper
	feed  Feed
	hints hints
	// pageless are the URLs that have been made up.
	pageless                           map[string]bool
	urlBytes, emptyPosts, doubtedDates int
}

// add completes a post, given its dates as written, and leaves it out if there is nothing to it.
func (b *builder) add(post Post, modified, published string) error {
	if post.ID = strings.Clone(post.ID); post.Base == b.feed.Self {
		post.Base = ""
	}
	b.urlBytes += len(post.Base)
	post.Attachments = slices.DeleteFunc(post.Attachments, func(url string) bool { return url == "" })
	if post.Abstract == "" {
		post.Abstract = plain.FromHTML(post.HTML, plain.AbstractLength)
	}
	if post.URL == "" && post.Title == "" && post.HTML == "" && len(post.Attachments) == 0 {
		b.emptyPosts++
		return b.count()
	}
	if post.URL == "" {
		post.URL, post.Pageless = b.madeUpURL(post), true
	}
	if post.Title == "" {
		post.Title = plain.Line(post.Abstract, untitledLength)
	}
	if post.Title == "" && len(post.Attachments) > 0 {
		post.Title = plain.Line(path.Base(post.Attachments[0]), untitledLength)
	}
	change := b.date(post, modified)
	post.Published = b.date(post, published).Time
	post.Date, post.Settled = cmp.Or(change.Time, post.Published), change.Settled
	b.feed.Posts = append(b.feed.Posts, post)
	return b.count()
}

// count is an error once the feed has passed a limit.
func (b *builder) count() error {
	switch {
	case len(b.feed.Posts)+len(b.feed.Unlisted)+b.emptyPosts > MaxPosts:
		return errTooManyPosts
	case b.urlBytes > maxURLBytes:
		return errLongURLs
	case b.growth > maxGrowth:
		return errGrowth
	}
	return nil
}

// madeUpURL is at the feed's address, since only the feed holds the post.
func (b *builder) madeUpURL(post Post) string {
	address, separator := weburl.StripFragment(cmp.Or(b.feed.Self, b.feed.Site)), "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	named := func(parts ...string) string {
		sum := sha256.New()
		for _, part := range parts {
			_, _ = io.WriteString(sum, part)
		}
		return address + separator + "channelbar-post=" + hex.EncodeToString(sum.Sum(nil)[:8])
	}
	url := named(post.ID)
	if post.ID == "" || b.pageless[url] {
		if url = named(post.Title, "\n", post.HTML); post.HTML == "" || b.pageless[url] {
			url = named(append([]string{post.Title, "\n", post.HTML}, post.Attachments...)...)
		}
	}
	if b.pageless == nil {
		b.pageless = map[string]bool{}
	}
	b.pageless[url] = true
	b.urlBytes += len(url)
	return url
}

func (b *builder) date(post Post, text string) dates.Date {
	date, doubt := dates.Parse(text)
	if doubt == "" {
		return date
	}
	if b.doubtedDates++; b.doubtedDates <= maxDateNotes {
		b.feed.Notes = append(b.feed.Notes, fmt.Sprintf("The date %q of the post %q %s.",
			plain.Line(text, untitledLength), plain.Line(cmp.Or(post.Title, post.URL), untitledLength), doubt))
	}
	return date
}

func firstDate(texts ...string) (first time.Time) {
	for _, text := range texts {
		date, _ := dates.Parse(text)
		first = cmp.Or(first, date.Time)
	}
	return first
}

func (b *builder) finish() *Feed {
	f := b.feed
	if more := b.doubtedDates - maxDateNotes; more > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("%s of other posts could not be read for certain either.", words.Count(more, "date")))
	}
	if b.emptyPosts > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("Posts with no title, link or text were left out: %s.", words.Number(b.emptyPosts)))
	}
	f.follow(b.hints)
	return &f
}

// resolve gives the first of the references that leads to a web page.
func (b *builder) resolve(base weburl.URL, refs ...string) string {
	for _, ref := range refs {
		if ref = strings.TrimSpace(ref); ref == "" || len(ref) > maxText || b.urlBytes > maxURLBytes {
			continue
		}
		address, err := base.Resolve(ref)
		b.urlBytes += max(len(ref), len(address.String()))
		if err == nil && address.IsWeb() {
			return address.WithoutUserinfo().String()
		}
		if err != nil && base.IsZero() && !strings.Contains(ref, ":") {
			if _, err := anywhere.Resolve(ref); err == nil {
				return ref
			}
		}
	}
	return ""
}

// anywhere tests a reference that has to stay relative.
var anywhere, _ = weburl.Parse("https://feed.invalid/")

// rebase applies each xml:base that gives a web address.
func (b *builder) rebase(base weburl.URL, refs ...string) weburl.URL {
	for _, ref := range refs {
		if resolved := b.resolve(base, ref); weburl.IsWeb(resolved) {
			base, _ = weburl.Parse(resolved)
		}
	}
	return base
}

// ownAddress is where the feed was found or, for a file, the first address that it claims.
func (b *builder) ownAddress(found weburl.URL, claimed ...string) weburl.URL {
	for _, ref := range claimed {
		if found.IsZero() {
			found = b.rebase(found, ref)
		}
	}
	return found.WithoutUserinfo()
}
