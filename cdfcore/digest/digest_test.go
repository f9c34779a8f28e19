package digest_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/digest/stored"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const channelURL = "https://a.test/news.cdf"

var fetched = time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)

func gather(t *testing.T, url, items string, pages digest.Pages) digest.Digest {
	t.Helper()
	channel, err := cdfcore.Parse([]byte("<CHANNEL><TITLE>News</TITLE>"+items+"</CHANNEL>"), cdfcore.Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return digest.Gather(digest.Provider{URL: url}, channel, pages)
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func lines(d digest.Digest) (all []string) {
	for _, item := range d.Items {
		all = append(all, strings.Join([]string{item.Section, item.Title, item.Summary, item.Copy}, "|"))
	}
	return all
}

// copyOf stores bodies by path, and counts how many are loaded. A body that starts with "/" is a redirect.
func copyOf(bodies map[string]string, loads *int) *stored.Pages {
	var files []*snapshot.File
	for path, body := range bodies {
		file := &snapshot.File{URL: "https://a.test" + path, ContentType: "text/html", FetchedAt: fetched, SHA256: sha256.Sum256([]byte(body))}
		if strings.HasPrefix(body, "/") {
			file.Redirect = "https://a.test" + body
		}
		files = append(files, file)
	}
	load := func(file *snapshot.File) ([]byte, error) {
		*loads++
		return []byte(bodies[strings.TrimPrefix(file.URL, "https://a.test")]), nil
	}
	return stored.Open(files, load, func(_ *snapshot.File, url weburl.URL) string { return strings.TrimPrefix(url.String(), url.Origin()) })
}

func TestOnlyListedPagesAreHeadlines(t *testing.T) {
	d := gather(t, "https://me:secret@a.test/news.cdf", `
		<ITEM HREF="old" LASTMOD="2024-01-01T00:00"><TITLE>Old</TITLE></ITEM>
		<ITEM HREF="horn.wav"><USAGE VALUE="NONE"/></ITEM> <ITEM HREF="javascript:x()"/> <ITEM HREF="https://me:secret@a.test/bare"/>
		<CHANNEL><USAGE VALUE="NONE"/><ITEM HREF="hidden"/></CHANNEL>
		<CHANNEL HREF="sea"><TITLE>Sea</TITLE><CHANNEL><TITLE>Tides</TITLE>
			<ITEM HREF="new" LASTMOD="2024-02-01T00:00"><TITLE>New</TITLE></ITEM> <ITEM HREF="old"><TITLE>Old</TITLE></ITEM>
		</CHANNEL></CHANNEL>
		<CHANNEL HREF="leaf"><TITLE>Leaf</TITLE></CHANNEL>`, nil)
	same(t, lines(d), []string{"Sea / Tides|New||", "|Old||", "|https://a.test/bare||", "|Leaf||"})
	same(t, d.Channels, []digest.Provider{{URL: channelURL, Title: "News"}})
}

func TestIdentifiersAreStable(t *testing.T) {
	before := gather(t, channelURL, `<ITEM HREF="a"><TITLE>A</TITLE></ITEM>`, nil).Items[0]
	after := gather(t, channelURL, `<ITEM HREF="b"/><CHANNEL><ITEM HREF="a"><TITLE>Renamed</TITLE></ITEM></CHANNEL>`, nil).Items
	elsewhere := gather(t, "https://a.test/other.cdf", `<ITEM HREF="a"><TITLE>A</TITLE></ITEM>`, nil).Items[0]
	same(t, after[1].ID, before.ID)
	same(t, after[0].ID != before.ID && elsewhere.ID != before.ID, true)

	notices := gather(t, channelURL, `<ITEM HREF="a"><TITLE>One</TITLE></ITEM><ITEM HREF="a"><TITLE>Two</TITLE></ITEM>`, nil).Items
	same(t, len(notices) == 2 && notices[0].ID != notices[1].ID, true)
}

func TestPagesSupplyWhatTheChannelLacks(t *testing.T) {
	const sentence = "The harbour master has closed the outer basin until the gale has passed."
	bodies := map[string]string{
		"/full": "<title>Unread</title>", "/moved": "/meta", "/loop": "/loop",
		"/meta":    `<title>Described</title><meta name="description" content="In brief."></head><p>At length.`,
		"/article": "<title>Article</title><nav><p>" + strings.Repeat("Menu ", 20) + "</nav><article><p>By Al<p>" + sentence + "<script>x()</script></article>",
		"/old":     "<H1>Table</H1><TABLE><TR><TD>One<TD>two</TABLE>",
	}
	const items = `<ITEM HREF="full"><TITLE>Own</TITLE><ABSTRACT>Own text.</ABSTRACT></ITEM> <ITEM HREF="moved#end"/>
		<ITEM HREF="article"><TITLE>Kept</TITLE></ITEM> <ITEM HREF="old"/> <ITEM HREF="loop"><TITLE>Loop</TITLE></ITEM>`
	want := []string{"|Own|Own text.|/full", "|Described|In brief.|/meta#end", "|Kept|" + sentence + "|/article", "|Table|One two|/old", "|Loop||"}
	loads := 0
	first := copyOf(bodies, &loads)
	d := gather(t, channelURL, items, first)
	same(t, lines(d), want)
	same(t, d.Items[0].Date, fetched)
	same(t, loads, 3)

	bodies["/old"] = "<H1>Table</H1>Three"
	second := copyOf(bodies, &loads)
	second.Recall(first.Remember())
	want[3] = "|Table|Three|/old"
	same(t, lines(gather(t, channelURL, items, second)), want)
	same(t, loads, 4)
}

func TestPagesPastTheLimitAreCounted(t *testing.T) {
	var items strings.Builder
	bodies := map[string]string{}
	for i := range digest.MaxPages + 5 {
		fmt.Fprintf(&items, `<ITEM HREF="%d" LASTMOD="%d-01-01T00:00"/>`, i, 1900+i)
		bodies[fmt.Sprint("/", i)] = fmt.Sprint("<title>Page ", i)
	}
	loads := 0
	d := gather(t, channelURL, items.String(), copyOf(bodies, &loads))
	same(t, []int{loads, d.Channels[0].UnreadPages, len(d.Items)}, []int{200, 5, 205})
	same(t, []string{d.Items[0].Title, d.Items[204].Title}, []string{"Page 204", "https://a.test/0"})
}

func TestMergeSearchAndLimit(t *testing.T) {
	d := digest.Merge(
		gather(t, channelURL, `<ITEM HREF="1" LASTMOD="2024-01-01T00:00"><TITLE>Écluse shut</TITLE></ITEM><ITEM HREF="3" LASTMOD="2024-01-03T00:00"><TITLE>Gale</TITLE></ITEM>`, nil),
		gather(t, "https://b.test/", `<ITEM HREF="2" LASTMOD="2024-01-02T00:00"><TITLE>Fog</TITLE><ABSTRACT>Ferry shut</ABSTRACT></ITEM>`, nil))
	same(t, lines(d), []string{"|Gale||", "|Fog|Ferry shut|", "|Écluse shut||"})
	same(t, lines(d.Search(" SHUT écluse")), []string{"|Écluse shut||"})
	same(t, lines(d.Search("shut").Newest(1)), []string{"|Fog|Ferry shut|"})
	same(t, d.Newest(1).Omitted, 2)
}

func TestJSONIsExactAndCSVIsHarmless(t *testing.T) {
	d := gather(t, channelURL, `<ITEM HREF="a" LASTMOD="2024-01-02T03:04"><TITLE>=1+1</TITLE><ABSTRACT XML-SPACE="PRESERVE">a, "b"`+"\n&lt;c&gt;</ABSTRACT></ITEM>", nil)
	var json, csv bytes.Buffer
	if d.WriteJSON(&json) != nil || d.WriteCSV(&csv) != nil {
		t.Fatal("writing failed")
	}
	read, err := digest.ReadJSON(json.Bytes())
	same(t, err, nil)
	same(t, lines(read), []string{"|=1+1|a, \"b\"\n<c>|"})
	same(t, csv.String(), "\uFEFFid,channel,channelTitle,section,title,url,summary,date,copy\r\n"+
		d.Items[0].ID+","+channelURL+",News,,'=1+1,https://a.test/a,\"a, \"\"b\"\"\n<c>\",2024-01-02T03:04:00Z,\r\n")

	if _, err := digest.ReadJSON([]byte(`{"version": 2, "items": 1}`)); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a newer digest gives %v", err)
	}
}
