package lint

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

var today = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)

func read(t testing.TB, text string) *cdfcore.Document {
	t.Helper()
	doc, err := cdfcore.Read([]byte(text), cdfcore.Options{URL: ExampleURL})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func ids(diagnostics []Diagnostic) (list []string) {
	for _, d := range diagnostics {
		list = append(list, d.Rule)
	}
	return list
}

// exampleSite is the site that the live rules' explanations describe, before and after it is put right.
func exampleSite(mended bool) *Live {
	live := &Live{MediaType: "application/x-netcdf", Files: 2, Bytes: 9 << 20, Resources: map[string]Resource{
		"https://example.com/gone.html": {Failure: "not found"},
		"https://example.com/gone.gif":  {Failure: "not found", Listed: "https://example.com/old.html"},
		"https://example.com/white.gif": {Image: &Image{Width: 80, Height: 32, Bright: true}},
		"https://example.com/bar.gif":   {Image: &Image{Width: 80, Height: 32}},
	}}
	if mended {
		live.MediaType, live.Files = cdfcore.MediaType, 0
	}
	return live
}

func TestEveryRule(t *testing.T) {
	for _, rule := range Rules {
		t.Run(rule.ID, func(t *testing.T) {
			if Lookup(rule.ID) != rule || rule.Explanation == "" {
				t.Error("a rule needs an id of its own and an explanation")
			}
			options := Options{Now: today, Profiles: []Profile{rule.Profile}, Live: exampleSite(true)}
			good := Check(read(t, rule.Good), options)
			if slices.Contains(ids(good), rule.ID) || HasError(good) {
				t.Errorf("the good example gives %v", ids(good))
			}

			options.Live = exampleSite(false)
			doc := read(t, rule.Bad)
			bad := Check(doc, options)
			i := slices.Index(ids(bad), rule.ID)
			if i < 0 {
				t.Fatalf("the bad example gives only %v", ids(bad))
			}
			if strings.Contains(bad[i].Message, "{}") || (bad[i].Fix != nil) != (rule.Fix != "") {
				t.Fatalf("%+v", bad[i])
			}
			if rule.Profile != "" && slices.Contains(ids(Check(doc, Options{})), rule.ID) {
				t.Error("it fires without its profile")
			}
			if bad[i].Fix == nil {
				return
			}
			fixed, err := doc.Encoding.Encode(syntax.Apply(doc.Text, bad[i].Fix.Edits))
			if err != nil || !strings.EqualFold(string(fixed), rule.Good) {
				t.Errorf("the fix gives %q, %v; the good example is %q", fixed, err, rule.Good)
			}
			for _, id := range ids(Check(read(t, string(fixed)), options)) {
				if id == rule.ID || !slices.Contains(ids(bad), id) {
					t.Errorf("after the fix there is %s", id)
				}
			}
		})
	}
}

func TestEverySyntaxProblemHasARule(t *testing.T) {
	if covered := len(newRuleTable(Profiles).problem); covered != int(syntax.ProblemKindCount)-1 {
		t.Errorf("%d of %d kinds have a rule", covered, syntax.ProblemKindCount-1)
	}
}

func TestMessages(t *testing.T) {
	for text, want := range map[string]string{
		within(`<ITEM HREF="a" LASTMODE="1998-01-02T00:00"/>`): "2:18 LASTMODE is not a CDF attribute. Did you mean LASTMOD?",
		within(`<ITEM HREF="a" PRECAHCE="NO"/>`):               "2:18 PRECAHCE is not a known name, so it is ignored. Did you mean PRECACHE?",
		within(`<LOGO HREF="é" STYLE="IMAGE-WDIE"/>`):          `2:25 STYLE is ignored, because it cannot be "IMAGE-WDIE". Did you mean IMAGE-WIDE?`,
		inHours(6, 1, 9): "5:5 L (9 hours) - E (1 hour) = 8 hours < I (6 hours) does not hold",
		"<CHANNEL>\r<TITLE>\r\nCaf\xE9</TITLE></CHANNEL>":            "3:4 These bytes are not valid UTF-8, and the file declares no other encoding.",
		within("<LastMod>yesterday</LastMod>"):                       `2:12 LASTMOD is ignored, because "yesterday" is not a real date`,
		within("\x1b[2Jboo"):                                         `2:3 The text "␛[2Jboo"`,
		within(`<ITEM HREF=a/>`, `<ITEM HREF=b/>`, `<ITEM HREF=c/>`): "2:14 The value of HREF must be in quotes. 2 more places have the same.",
	} {
		var got string
		for _, d := range Check(read(t, text), Options{}) {
			got += fmt.Sprintf("%d:%d %s\n", d.Line, d.Column, d.Message)
		}
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestRepeatsAreFoldedAndAllFixed(t *testing.T) {
	var items []string
	for i := range 500 {
		items = append(items, fmt.Sprintf(`<Item HREF=d\%d.html LEVEL="%d" LASTMOD="1997.08.19T14:19-0800"><Title>A & B</TITLE>`, i, 4+i))
	}
	doc := read(t, strings.ReplaceAll(within(append(items, "<!-- kept -->")...), "\n", "\r\n"))
	places := 0
	diagnostics := Check(doc, Options{})
	for _, d := range diagnostics {
		places += 1 + len(d.Repeats)
	}
	if len(diagnostics) > 12 || places < 6*500 {
		t.Errorf("%d diagnostics for %d places", len(diagnostics), places)
	}
	fixed, _ := FixAll(doc, Options{})
	const last = `  <Item HREF="d/499.html" LEVEL="3" LASTMOD="1997-08-19T22:19"><Title>A &amp; B</TITLE></Item>` + "\r\n  <!-- kept -->\r\n</CHANNEL>\r\n"
	if left := ids(Check(fixed, Options{})); !strings.HasSuffix(fixed.Text, last) || !slices.Equal(left, []string{"missing-logo", "missing-title"}) {
		t.Errorf("left %v, ending %q", left, fixed.Text[len(fixed.Text)-len(last):])
	}
}

func TestATagThatMakesNoSenseIsNotRepaired(t *testing.T) {
	doc := read(t, within(`<ITEM HREF=my page.html LEVEL=1/>`, `<ITEM HREF="a.html" TITLE="It's "big" news"/>`))
	if fixed, _ := FixAll(doc, Options{}); fixed.Text != doc.Text || !HasError(Check(doc, Options{})) {
		t.Error(fixed.Text)
	}
}

func TestXMLProfileMakesQuirksErrors(t *testing.T) {
	doc := read(t, within(`<LOGO HREF="i.gif" STYLE="ICON" / >`))
	if HasError(Check(doc, Options{})) || !HasError(Check(doc, Options{Profiles: []Profile{XML}})) {
		t.Error("a spaced slash should be an error under xml, and only there")
	}
}

func TestNoEditsLeavesOutOnlyTheEdits(t *testing.T) {
	for _, rule := range Rules {
		doc, options := read(t, rule.Bad), Options{Now: today, Profiles: []Profile{IE4, XML}}
		want := Check(doc, options)
		for _, d := range want {
			if d.Fix != nil {
				d.Fix.Edits = nil
			}
		}
		if options.NoEdits = true; !reflect.DeepEqual(Check(doc, options), want) {
			t.Errorf("%s: the findings differ", rule.ID)
		}
	}
}

func BenchmarkReadAndCheck(b *testing.B) {
	for name, item := range map[string]string{
		"clean": `<ITEM HREF="news/%d.html" LASTMOD="1998-01-02T03:04" LEVEL="1">
    <TITLE>Notice %[1]d</TITLE>
    <ABSTRACT>What the harbour office has to say about berth %[1]d.</ABSTRACT>
    <LOGO HREF="icon.gif" STYLE="ICON"/>
  </ITEM>`,
		"faulty": `<Item HREF=news\%d.html LASTMODE="1997.08.19T14:19-0800" LEVEL="4%[1]d">
    <Title>R&D notice %[1]d</TITLE>
    <ABSTRCT>What the harbour office has to say about berth %[1]d.</ABSTRCT>
    <ICON HREF="icon.gif">`,
	} {
		items := make([]string, 10_000)
		for i := range items {
			items[i] = fmt.Sprintf(item, i)
		}
		text := within(items...)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				Check(read(b, text), Options{Now: today, SpansOnly: true, NoEdits: true})
			}
		})
	}
}
