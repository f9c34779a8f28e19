package cdfcore_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/channelbar/channelbar/cdfcore"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func read(t testing.TB, text string) *cdfcore.Document {
	t.Helper()
	doc, err := cdfcore.Read([]byte(text), cdfcore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func model(t testing.TB, doc *cdfcore.Document) string {
	t.Helper()
	data, err := json.MarshalIndent(doc.Channel, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data) + "\n"
}

func sameModel(t testing.TB, what string, want, got *cdfcore.Document) {
	t.Helper()
	if diff := cmp.Diff(model(t, want), model(t, got)); diff != "" {
		t.Fatalf("%s changes the model of\n%q\n%q\n%s", what, want.Text, got.Text, diff)
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(filepath.Join("testdata", name), []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFile(t, "testdata", name), got); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

var fixtures = []string{"everything", "draft", "desktop"}

func TestModelAndWritingItBack(t *testing.T) {
	for _, name := range fixtures {
		doc := read(t, readFile(t, "testdata", name+".cdf"))
		golden(t, name+".json", model(t, doc))
		for _, options := range []cdfcore.WriteOptions{{}, {Anchors: true}} {
			written := read(t, string(options.Write(doc.Channel)))
			sameModel(t, "writing", doc, written)
			if formatted, err := written.Format(); formatted != written.Text {
				t.Errorf("%s is not written in the formatter's layout: %v %s", name, err, cmp.Diff(written.Text, formatted))
			}
		}
	}
}

func TestUpgrade(t *testing.T) {
	draft := read(t, readFile(t, "testdata", "draft.cdf"))
	upgraded, err := draft.Upgrade()
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "draft.upgraded", upgraded)
	final := read(t, upgraded)
	// The offsets have moved from the dates to TIMEZONE.
	draft.Channel.Schedule.Start.HasClock, draft.Channel.Schedule.Start.HasOffset, draft.Channel.Schedule.Stop.HasOffset = false, false, false
	sameModel(t, "upgrading", draft, final)
	if again, _ := final.Upgrade(); !draft.Draft || final.Draft || again != upgraded {
		t.Errorf("draft before: %v, after: %v; a second upgrade: %s", draft.Draft, final.Draft, cmp.Diff(upgraded, again))
	}
}

func TestOneDraftNameDoesNotCostTheCoverPage(t *testing.T) {
	doc := read(t, `<CHANNEL HREF="http://a.test/"><TITLE>T</TITLE><AUTHOR VALUE="A"/><LASTMOD VALUE="1998-01-01"/></CHANNEL>`)
	if c := doc.Channel; c.URL != "http://a.test/" || c.Metadata.Author != "A" || c.LastMod.Year() != 1998 {
		t.Error(model(t, doc))
	}
}

func encode(t *testing.T, name, text string) string {
	codec, err := htmlindex.Get(name)
	if err == nil {
		text, err = codec.NewEncoder().String(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestHoweverItIsSaved(t *testing.T) {
	clean := readFile(t, "testdata", "everything.cdf")
	names := regexp.MustCompile(`</?[A-Z-]+|[A-Z-]+=|"[A-Z-]+"`)
	for name, saved := range map[string]string{
		"BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": encode(t, "utf-16le", "\uFEFF"+clean), "UTF-16BE": encode(t, "utf-16be", "\uFEFF"+clean),
		"lower case": names.ReplaceAllStringFunc(clean, strings.ToLower), "blank lines first": "\n\n" + clean, "Ctrl-Z": clean + "\x1A",
		"windows-1252":            encode(t, "windows-1252", strings.Replace(clean, "UTF-8", "windows-1252", 1)),
		"UTF-16 only in its name": strings.Replace(clean, "UTF-8", "UTF-16", 1),
	} {
		doc := read(t, saved)
		sameModel(t, name, read(t, clean), doc)
		if back, err := doc.Encoding.Encode(doc.Text); err != nil || string(back) != saved {
			t.Errorf("%s does not encode back to the same bytes: %v", name, err)
		}
	}
}

func TestDeclaredEncodings(t *testing.T) {
	for label, title := range map[string]string{
		"Big5": "港口", "Shift_JIS": "表示", "gb2312": "港口", "ks_c_5601-1987": "항구", "windows-1250": "Přístav", "windows-1253": "Λιμάνι", "ISO-8859-1": "Quay’s",
	} {
		body := encode(t, label, "<CHANNEL><TITLE>"+title+"</TITLE></CHANNEL>")
		for source, doc := range map[string]func() (*cdfcore.Channel, error){
			"declaration": func() (*cdfcore.Channel, error) {
				return cdfcore.Parse([]byte(`<?XML ENCODING="`+label+`" VERSION="1.0"?>`+body), cdfcore.Options{Charset: "utf-8"})
			},
			"HTTP": func() (*cdfcore.Channel, error) { return cdfcore.Parse([]byte(body), cdfcore.Options{Charset: label}) },
			"option": func() (*cdfcore.Channel, error) {
				return cdfcore.Parse([]byte(`<?xml encoding="UTF-8"?>`+body), cdfcore.Options{Encoding: label})
			},
		} {
			if channel, err := doc(); err != nil || channel.Title != title {
				t.Errorf("%s by %s: %+v, %v", label, source, channel, err)
			}
		}
	}
}

// Each faulty file must read exactly as the clean one.
func TestWhatRealFilesDo(t *testing.T) {
	const clean = `<CHANNEL HREF="http://a.test/"><TITLE>R&amp;D "é"</TITLE><SELF HREF="http://a.test/c.cdf"/>` +
		`<ITEM HREF="http://a.test/p?a=1&amp;copy=2" LEVEL="1"><USAGE VALUE="ScreenSaver"/></ITEM><ITEM HREF="http://a.test/d/q"/></CHANNEL>`
	for name, change := range map[string][2]string{
		"DOCTYPE":             {"<CHANNEL", `<?XML::namespace href="x"?><!DOCTYPE Channel [<!ENTITY e "x">]><CHANNEL`},
		"mixed case":          {"<TITLE>", "<Title>"},
		"bare ampersands":     {"&amp;", "&"},
		"control character":   {"D ", "D\x08 "},
		"references":          {`&amp;D "é"`, "&#038D &quot;&eacute;&#x22;"},
		"CDATA":               {"R&amp;D", "<![CDATA[R&D]]><!-- c -->"},
		"unterminated quote":  {`=2" LEVEL`, `=2 LEVEL`},
		"unterminated last":   {`LEVEL="1">`, `LEVEL="1>`},
		"mismatched quote":    {`LEVEL="1">`, `LEVEL="1'>`},
		"no space":            {`" LEVEL`, `"LEVEL`},
		"spaces and singles":  {`LEVEL="1"`, `LEVEL = '1'`},
		"unquoted":            {`"http://a.test/">`, `http://a.test/>`},
		"unquoted and empty":  {`"ScreenSaver"/>`, `ScreenSaver/>`},
		"curly quotes":        {`"1"`, `“1”`},
		"stray text":          {"<SELF", "stray <-- note --> <SELF"},
		"unclosed SELF":       {`c.cdf"/>`, `c.cdf">`},
		"SELF with end tag":   {`c.cdf"/>`, `c.cdf"></SELF>`},
		"spaced slash":        {`"/>`, `" / >`},
		"self-closed root":    {`test/">`, `test/"/>`},
		"self-closed ITEM":    {`LEVEL="1">`, `LEVEL="1"/>`},
		"unclosed ITEM":       {"</ITEM>", ""},
		"unclosed USAGE":      {`Saver"/>`, `Saver">`},
		"unclosed TITLE":      {"</TITLE>", ""},
		"TITLE closed wrong":  {"</TITLE>", "<TITLE>"},
		"unclosed root":       {"</CHANNEL>", ""},
		"unfinished tag":      {"</TITLE>", "</TITLE"},
		"two TITLEs":          {"<SELF", "<TITLE>Other</TITLE><SELF"},
		"unknown empty tag":   {"<SELF", "<BR><SELF"},
		"item in an item":     {`</ITEM><ITEM HREF="http://a.test/d/q"/>`, `<ITEM HREF="http://a.test/d/q"/></ITEM>`},
		"usage with a space":  {"ScreenSaver", "Screen saver"},
		"usage synonym":       {"ScreenSaver", "SmartScreen"},
		"backslashes":         {"/d/q", `\d\q`},
		"line break in a URL": {"/d/q", "/d/\r\n     q "},
	} {
		if !strings.Contains(clean, change[0]) {
			t.Fatalf("%s changes nothing", name)
		}
		sameModel(t, name, read(t, clean), read(t, strings.ReplaceAll(clean, change[0], change[1])))
	}
}

func TestURLsStartFromTheFile(t *testing.T) {
	channel, err := cdfcore.Parse([]byte(`<CHANNEL HREF="d/i.html"><CHANNEL BASE="sub/"><ITEM HREF="a"/></CHANNEL><ITEM HREF="b"/></CHANNEL>`),
		cdfcore.Options{URL: "https://name:secret@my_host.test/c/x.cdf"})
	if err != nil {
		t.Fatal(err)
	}
	var urls []string
	for node := range channel.All {
		urls = append(urls, node.URL)
	}
	if diff := cmp.Diff([]string{"https://my_host.test/c/d/i.html", "", "https://my_host.test/c/sub/a", "https://my_host.test/c/b"}, urls); diff != "" {
		t.Error(diff)
	}
}

func TestSmallFilesCannotTakeGreatMemory(t *testing.T) {
	for cause, text := range map[string]string{
		"attributes in one tag": "<CHANNEL" + strings.Repeat(` A=""`, 100) + "/>",
		"long URLs":             `<CHANNEL BASE="http://a.test/` + strings.Repeat("d", 1<<20) + `/">` + strings.Repeat(`<ITEM HREF="a"/>`, 1000),
	} {
		if _, err := cdfcore.Parse([]byte(text), cdfcore.Options{}); !errors.Is(err, cdfcore.ErrTooLarge) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want too many %s", err, cause)
		}
	}
	for _, unclosed := range []string{"<p><b>", "<a1><a2><a3>"} {
		text := []byte("<CHANNEL>" + strings.Repeat(unclosed, 4<<20/len(unclosed)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := cdfcore.Parse(text, cdfcore.Options{Shared: true})
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, cdfcore.ErrTooLarge) || taken > 20<<20 {
			t.Errorf("4 MiB of %s took %d bytes: %v", unclosed, taken, err)
		}
	}
	_, err := cdfcore.Parse([]byte("<CHANNEL>"+strings.Repeat("<ITEM/>", 160_000)), cdfcore.Options{})
	if errors.Is(err, cdfcore.ErrTooLarge) != (runtime.GOARCH == "wasm") {
		t.Errorf("160,000 items on %s: %v", runtime.GOARCH, err)
	}
}

func TestBadInputNamesTheCause(t *testing.T) {
	for input, cause := range map[string]string{
		"": "it is empty", " \n": "it is empty", "CDF\x01\x00\x00": "netCDF", "\x89HDF\r\n\x1a\n": "netCDF", "(* Content-type": "Wolfram",
		"<!DOCTYPE html><title>502 Bad Gateway</title>":  `an HTML page titled "502 Bad Gateway"`,
		"<rss><channel><title>T</title></channel></rss>": "an RSS feed", `{"error": 1}`: "JSON", "\x1f\x8b\x08": "gzip",
		encode(t, "utf-16le", "<CHANNEL/>"): "UTF-16 without a byte order mark", "<CHANEL/>": "<CHANEL>",
		`<CHANNEL><ITEM HREF="a`: "cut short", `<CHANNEL><ITEM><TITLE>Ti`: "cut short", "<CHANNEL><!-- ": "cut short",
		strings.Repeat("<CHANNEL>", 65):             "more than 64 deep",
		"<CHANNEL HREF=\"http://a.test/caf\xE9\"/>": "must declare its encoding",
	} {
		if _, err := cdfcore.Parse([]byte(input), cdfcore.Options{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want %q", input, err, cause)
		}
	}
	if _, err := cdfcore.Parse(make([]byte, cdfcore.MaxSize+1), cdfcore.Options{}); !errors.Is(err, cdfcore.ErrTooLarge) {
		t.Errorf("a file past the limit gives %v", err)
	}
	if _, err := cdfcore.Parse([]byte(strings.Repeat("<CHANNEL>", 64)+"<ITEM><TITLE>T</TITLE></ITEM>"), cdfcore.Options{}); err != nil {
		t.Errorf("a file at the depth limit gives %v", err)
	}
}
