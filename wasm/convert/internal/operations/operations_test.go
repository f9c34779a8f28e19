package operations_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/wasm/convert/internal/operations"
	"github.com/channelbar/channelbar/wasm/internal/converter"
)

func TestAnImportAsksForWhatItNeeds(t *testing.T) {
	const feedURL = "https://a.test/feed"
	page := converter.File{URL: "https://a.test/", Body: []byte(`<html><title>Page</title><link rel=alternate type="application/rss+xml" href=feed>`)}
	answer := func(files ...converter.File) converter.Reply {
		return operations.Answer(converter.Request{Operation: "import", Follow: true, Files: files}, time.Time{})
	}
	if reply := answer(page); !slices.Equal(reply.Need, []string{feedURL}) || reply.Error != "" {
		t.Errorf("the first reply is %+v", reply)
	}
	feed := converter.File{Asked: feedURL, URL: feedURL + "/", Body: []byte("<rss><channel><title>Feed</title><item><link>a</link></item></channel></rss>")}
	if got := answer(page, feed).Imported; got.Format != "rss" || got.URL != feed.URL || !strings.Contains(got.CDF, "<TITLE>Feed</TITLE>") {
		t.Errorf("with the feed, the result is %+v", got)
	}
	if got := answer(page, converter.File{Asked: feedURL, Error: "it is gone"}).Imported; got.Format != "page" || !strings.Contains(got.Notes[0], "it is gone") {
		t.Errorf("without the feed, the result is %+v", got)
	}
}
