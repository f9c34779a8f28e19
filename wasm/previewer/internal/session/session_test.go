package session_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/session"
)

func items(count int) string {
	var text strings.Builder
	text.WriteString("<CHANNEL HREF=\"index.html\">\n<TITLE>Many</TITLE>\n")
	for i := range count {
		fmt.Fprintf(&text, "<ITEM HREF=\"pages/%d.html\" LASTMOD=\"2026-12-01T10:00\">\n  <TITLE>Page %d</TITLE>\n  <ABSTRACT>All about it.</ABSTRACT>\n</ITEM>\n", i, i)
	}
	return text.String() + "</CHANNEL>\n"
}

func samples(t testing.TB) map[string]string {
	top, _ := filepath.Glob("../../../../static/samples/*.cdf")
	nested, _ := filepath.Glob("../../../../static/samples/*/*.cdf")
	texts := map[string]string{}
	for _, path := range append(top, nested...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	if len(texts) == 0 {
		t.Fatal("no samples found")
	}
	return texts
}

func TestSamplesAreSoundAndTheirPagesExist(t *testing.T) {
	for path, text := range samples(t) {
		e := open(t, text)
		meantToBeFaulty := strings.HasSuffix(path, "faulty.cdf") || strings.HasSuffix(path, "draft.cdf")
		if faults := len(e.find("tally", "error")) + len(e.find("tally", "warning")); faults > 0 && !meantToBeFaulty {
			t.Errorf("%s: %s", path, textOf(e.slots["problems"]))
		}
		doc, _ := cdfcore.ReadText(text, cdfcore.Options{URL: "https://a.test/"})
		for node := range doc.Channel.All {
			for _, url := range []string{node.URL, node.Logo(cdfcore.LogoIcon), node.Logo(cdfcore.LogoImage), node.Logo(cdfcore.LogoWide)} {
				if _, err := os.Stat(filepath.Join(filepath.Dir(path), strings.TrimPrefix(url, "https://a.test/"))); err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
		}
	}
}

func TestTheBarHidesFoldsAndGleams(t *testing.T) {
	e := open(t, `<CHANNEL><TITLE>T</TITLE>
		<ITEM HREF="a" LASTMOD="1998-01-01T00:00"><TITLE>Old</TITLE></ITEM>
		<ITEM HREF="b" LASTMOD="1998-09-01T00:00"><USAGE VALUE="NONE"/></ITEM>
		<CHANNEL><TITLE>Folder</TITLE><ITEM HREF="c" LASTMOD="1998-06-01T00:00"/></CHANNEL></CHANNEL>`)
	e.expect("desktop", "bar-row", "Old|Folder")
	e.click(e.find("desktop", "bar-row")[1])
	e.expect("desktop", "bar-row", "Old|Folder|https://a.test/c")

	// The button and the pane's head gleam with whatever is listed below them.
	for since, want := range map[string]int{"1997-01-01": 5, "1998-03-01": 4, "1998-07-01": 0} {
		if e.do("since", since); len(e.find("desktop", "bar-gleam")) != want {
			t.Errorf("since %s there are %d gleams, want %d", since, len(e.find("desktop", "bar-gleam")), want)
		}
	}
}

func TestALongFileIsDrawnAroundTheCursor(t *testing.T) {
	text := items(10_000)
	e := open(t, text)
	e.cursor = strings.Index(text, "Page 7654")
	e.do("", "")
	rows := e.find("desktop", "bar-row")
	if got := textOf(rows[0], rows[len(rows)-1]); len(rows) != 102 || got != "7600 earlier…|2300 more…" {
		t.Fatalf("%d rows, from and to %s", len(rows), got)
	}
	e.expect("desktop", "h3", "Page 7654")
	e.click(rows[len(rows)-1])
	e.click(e.find("desktop", "bar-row")[1])
	if selected := e.slice(e.reply.Select.Span); !strings.HasPrefix(selected, `<ITEM HREF="pages/7700.html"`) {
		t.Errorf("the row selects %s", selected)
	}
}

func TestOffsetsCountUTF16Units(t *testing.T) {
	e := open(t, `<CHANNEL><TITLE>😀 語 & é</TITLE><ITEM HREF="a"><TITLE>b & c</TITLE></ITEM></CHANNEL>`)
	var underlined []string
	last := 0
	for _, problem := range e.reply.Problems {
		if problem.Severity == "error" {
			underlined, last = append(underlined, problem.Rule+" "+e.slice(problem.Span)), problem.From
		}
	}
	if len(underlined) != 2 || !strings.HasSuffix(underlined[1], " &") {
		t.Fatalf("underlined: %q", underlined)
	}
	e.do("fix", fmt.Sprintf("%s@%d", strings.Fields(underlined[1])[0], last))
	if want := `<CHANNEL><TITLE>😀 語 &amp; é</TITLE><ITEM HREF="a"><TITLE>b &amp; c</TITLE></ITEM></CHANNEL>`; e.String() != want {
		t.Errorf("fixed to %s", e)
	}
}

func TestAChangeToPartOfTheTextIsSplicedIn(t *testing.T) {
	e := open(t, "<CHANNEL><TITLE>😀 old 語</TITLE></CHANNEL>")
	e.session.Replace(session.Span{From: 19, To: 22}, []byte("new"))
	e.do("", "")
	e.expect("desktop", "bar-title", "😀 new 語")
}

func TestLogosAreAskedForOnceAndJudged(t *testing.T) {
	e := open(t, `<CHANNEL><LOGO HREF="a.gif" STYLE="IMAGE"/><LOGO HREF="b.gif" STYLE="IMAGE-WIDE"/></CHANNEL>`)
	if want := []string{"https://a.test/a.gif", "https://a.test/b.gif"}; !slices.Equal(e.reply.Pictures, want) {
		t.Fatalf("wanted %q", e.reply.Pictures)
	}
	e.do("pictures", `{"https://a.test/a.gif": {"State": 1, "Src": "blob:a", "Width": 88, "Height": 31}, "https://a.test/b.gif": {"State": 2}}`)
	e.expect("logos", "badge", "IMAGE is 88×31, should be 80×32|IMAGE-WIDE could not be loaded|ICON not given")
	if e.reply.Pictures != nil || len(e.find("desktop", "bar-from-left")) != 1 {
		t.Errorf("still wanted: %q; or the narrow logo does not stand in for the wide one", e.reply.Pictures)
	}
}

func TestAFileLeavesWithATrueDeclaration(t *testing.T) {
	for title, want := range map[string]string{"Caf&eacute;": "windows-1252", "Café": "UTF-8"} {
		const form = `<?XML ENCODING="%s"?><CHANNEL><TITLE>%s</TITLE></CHANNEL>`
		e := open(t, fmt.Sprintf(form, "windows-1252", title))
		if e.do("file", ""); e.reply.File.Text != fmt.Sprintf(form, want, title) {
			t.Errorf("the file is %s", e.reply.File.Text)
		}
	}
}

func TestWhatCannotBeReadNamesItsCause(t *testing.T) {
	e := open(t, "<html><body>404</body></html>")
	e.expectWithin("desktop", "HTML")
	e.setText(strings.Repeat(" ", cdfcore.MaxSize+1))
	e.expectWithin("desktop", "at most 8 MiB")
	e.url = "example.com/c.cdf"
	e.setText(items(1))
	e.expectWithin("problems", "must be a whole URL")
	e.expect("desktop", "bar-row", "Page 0")
}

func FuzzEveryPanelAndAction(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text, len(text)/2)
	}
	f.Fuzz(func(t *testing.T, text string, cursor int) {
		e := open(t, strings.ToValidUTF8(text, ""))
		e.cursor = cursor % 5000
		for _, step := range []string{
			"stretch=week", "lane=1", "complete=" + fmt.Sprint(cursor), "hover=9", "tab=contents", "show-node=2", "tab=publish", "tab=preview",
			"add-schedule=", "time:LATESTTIME:MIN=5", "fix-here=", "upgrade=", "fix-all=", "format=", "file=",
		} {
			action, value, _ := strings.Cut(step, "=")
			e.do(action, value)
			for _, slot := range e.slots {
				for node := range slot.All {
					if href, ok := node.Get("href"); ok && !strings.HasPrefix(href, "http") && !strings.HasPrefix(href, "rules.html#") {
						t.Fatalf("a link leads to %q", href)
					}
				}
			}
		}
	})
}

func TestTheChannelCanBeDrawnAheadOfItsFaults(t *testing.T) {
	e := open(t, items(1))
	const faulty = "<CHANNEL><TITLE>R&D</TITLE></CHANNEL>"
	e.text = utf16.Encode([]rune(faulty))
	e.session.Replace(session.Span{To: math.MaxInt}, []byte(faulty))
	_, panels := e.session.Handle(session.Request{URL: e.url, Length: len(faulty), PreviewOnly: true})
	if drawn := ui.Decode(panels); len(drawn) == 0 || drawn[0].Tag != "desktop" || !strings.Contains(textOf(drawn[0]), "R&D") {
		t.Errorf("the first answer drew %v", drawn)
	}
	if e.do("", ""); !strings.Contains(textOf(e.slots["problems"]), "&amp;") {
		t.Errorf("the second answer has the faults %q", textOf(e.slots["problems"]))
	}
}
