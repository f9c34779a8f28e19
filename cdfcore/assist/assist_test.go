package assist_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/assist"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

var now = time.Date(2027, 1, 2, 3, 4, 0, 0, time.FixedZone("", -5*3600))

// atCursor parses a text in which | stands for the cursor.
func atCursor(marked string) (*syntax.Tree, int) {
	return syntax.Parse(strings.Replace(marked, "|", "", 1)), strings.Index(marked, "|")
}

func TestCompletionOffersWhatIsAllowedAtTheCursor(t *testing.T) {
	for marked, want := range map[string]string{
		`|`:  "CHANNEL",
		`<|`: "CHANNEL",
		`<CHANNEL><ITEM HREF="a"><TITLE>a</TITLE><|</ITEM></CHANNEL>`:           "ABSTRACT A LOGO SCHEDULE USAGE LOG",
		`<CHANNEL><SCHEDULE><INTERVALTIME DAY="1"/> <LA| </SCHEDULE></CHANNEL>`: "EARLIESTTIME LATESTTIME",
		`<CHANNEL><SCHEDULE>|</SCHEDULE></CHANNEL>`:                             "INTERVALTIME EARLIESTTIME LATESTTIME",
		`<CHANNEL><CHANNEL><TITLE/><ABSTRACT/><A/><|</CHANNEL></CHANNEL>`:       "CHANNEL ITEM LOGO SCHEDULE USAGE SOFTPKG",
		`<CHANNEL><ITEM | LEVEL="1"/></CHANNEL>`:                                "HREF LASTMOD PRECACHE",
		"<channel><item href='a' pre|\n</channel>":                              "LASTMOD LEVEL PRECACHE",
		`<CHANNEL><LOGO STYLE="|"/></CHANNEL>`:                                  "ICON IMAGE IMAGE-WIDE",
		`<CHANNEL><LOGO HREF="a>b" STYLE='IM|`:                                  "ICON IMAGE IMAGE-WIDE",
		`<CHANNEL><LOGO STYLE=|/></CHANNEL>`:                                    "ICON IMAGE IMAGE-WIDE",
		`<CHANNEL><LOGO STYLE="ICON" |/></CHANNEL>`:                             "HREF",
		`<CHANNEL LASTMOD="|">`:                                                 "2027-01-02T08:04",
		`<CHANNEL><SCHEDULE TIMEZONE="|">`:                                      "-0500 +0000",
		`<CHANNEL><Item HREF="a"><TITLE>a</TITLE></|</CHANNEL>`:                 "Item",
		`<CHANNEL><TITLE>a</|`:                                                  "TITLE",
		`<CHANNEL><TITLE>Some wo|</TITLE></CHANNEL>`:                            "",
		`<CHANNEL HREF="a b|"></CHANNEL>`:                                       "",
		`<CHANNEL HREF="a"|></CHANNEL>`:                                         "",
		`<CHANNEL><!-- <| --></CHANNEL>`:                                        "",
		`<CHANNEL></CHANNEL><|`:                                                 "",
	} {
		tree, offset := atCursor(marked)
		var labels []string
		for _, option := range assist.Complete(tree, offset, now).Options {
			labels = append(labels, option.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%s offers %q, want %q", marked, got, want)
		}
	}
}

func TestACompletionFitsTheTextAroundIt(t *testing.T) {
	for _, c := range []struct{ marked, label, want string }{
		{"<CHANNEL><LO|\n", "LOGO", "<CHANNEL><LOGO HREF=\"\" STYLE=\"\"/>\n"},
		{`<CHANNEL><ITEM>|</ITEM>`, "LOG", `<CHANNEL><ITEM><LOG VALUE="document:view"/></ITEM>`},
		{`<CHANNEL><LO|X HREF="a"/>`, "LOGO", `<CHANNEL><LOGO HREF="a"/>`},
		{`<CHANNEL LE|>`, "LEVEL", `<CHANNEL LEVEL="">`},
		{`<CHANNEL LE|="1">`, "LEVEL", `<CHANNEL LEVEL="1">`},
		{`<CHANNEL PRECACHE=n|>`, "NO", `<CHANNEL PRECACHE="NO">`},
		{`<CHANNEL PRECACHE="Y|ES">`, "NO", `<CHANNEL PRECACHE="NO">`},
	} {
		tree, offset := atCursor(c.marked)
		completion := assist.Complete(tree, offset, now)
		index := slices.IndexFunc(completion.Options, func(o assist.Option) bool { return o.Label == c.label })
		if index < 0 {
			t.Errorf("%s does not offer %s", c.marked, c.label)
			continue
		}
		edit := syntax.Replace(completion.Span, strings.ReplaceAll(completion.Options[index].Template, "${}", ""))
		if got := syntax.Apply(tree.Text, []syntax.Edit{edit}); got != c.want {
			t.Errorf("%s becomes %s, want %s", c.marked, got, c.want)
		}
	}
}

func TestHoverExplainsNamesAndNothingElse(t *testing.T) {
	for marked, want := range map[string]string{
		`<CHANNEL><lo|go STYLE="ICON"/>`: "<LOGO>: Takes HREF and STYLE.",
		`<CHANNEL><LOGO ST|YLE="ICON"/>`: "STYLE: One of ICON, IMAGE or IMAGE-WIDE.",
		`<CHANNEL><TITLE>a</TI|TLE>`:     "<TITLE>: ",
		`<CHANNEL><TITLE>a|b</TITLE>`:    "",
		`<CHANNEL><UNKN|OWN/>`:           "",
	} {
		got := ""
		if help, ok := assist.Hover(atCursor(marked)); ok && help.Text != "" {
			got = help.Title + ": " + help.Detail
		}
		if got != want {
			t.Errorf("%s shows %q, want %q", marked, got, want)
		}
	}
}

func TestOnlyTheVisiblePartIsHighlighted(t *testing.T) {
	const visible = `<!-- c --><ITEM HREF="b" LEVEL=1></ITEM>`
	tree := syntax.Parse(`<CHANNEL><ITEM HREF="a"/>` + visible + `<ITEM HREF="c"/></CHANNEL>`)
	start := strings.Index(tree.Text, visible)
	var got []string
	for _, token := range assist.Highlight(tree, syntax.Span{Start: start, End: start + len(visible)}) {
		got = append(got, string(token.Kind)+":"+tree.Slice(token.Span))
	}
	want := []string{"comment:<!-- c -->", "tag:<ITEM ", "attribute:HREF", "url:b", "tag: ", "attribute:LEVEL", "value:1", "tag:>", "tag:</ITEM>"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheScheduleFormMakesSmallEdits(t *testing.T) {
	const before = "<CHANNEL>\n\t<SCHEDULE>\n\t\t<IntervalTime Days=1/>\n\t\t<LATESTTIME HOUR=\"6\" MIN='30'/>\n\t</SCHEDULE>\n</CHANNEL>"
	for _, c := range []struct{ name, unit, value, old, new string }{
		{"INTERVALTIME", "DAY", "2", "Days=1", `Days="2"`},
		{"LATESTTIME", "DAY", "1", "'30'", `'30' DAY="1"`},
		{"LATESTTIME", "MIN", "", " MIN='30'", ""},
		{"INTERVALTIME", "DAY", "", "\n\t\t<IntervalTime Days=1/>", ""},
		{"EARLIESTTIME", "HOUR", "2", "<LATESTTIME", "<EARLIESTTIME HOUR=\"2\"/>\n\t\t<LATESTTIME"},
		{"EARLIESTTIME", "HOUR", "", "", ""},
	} {
		tree := syntax.Parse(before)
		got := syntax.Apply(before, assist.SetTime(tree, tree.Root.Child("SCHEDULE"), c.name, c.unit, c.value))
		if want := strings.Replace(before, c.old, c.new, 1); got != want {
			t.Errorf("setting %s %s to %q gives\n%s\nwant\n%s", c.name, c.unit, c.value, got, want)
		}
	}
}

func TestEditsLeaveCommentsWithTheirElements(t *testing.T) {
	const (
		item     = "\n <!-- news -->\n <item href='a'/> <!-- first -->"
		schedule = "\n <!-- nightly, -->\n <!-- at two -->\n <schedule>\n  <intervaltime day='1'/> <!-- daily -->\n </schedule> <!-- keep -->"
		text     = "<channel> <!-- mine -->" + item + schedule + "\n</channel>"
	)
	tree := syntax.Parse(text)
	moved := syntax.Apply(text, tree.MoveBefore(tree.Root.Child("SCHEDULE"), tree.Root.Child("ITEM")))
	if want := "<channel> <!-- mine -->" + schedule + item + "\n</channel>"; moved != want {
		t.Errorf("moving gives\n%s", moved)
	}
	added := syntax.Apply(text, assist.SetTime(tree, tree.Root.Child("SCHEDULE"), "LATESTTIME", "HOUR", "6"))
	if !strings.Contains(added, "<!-- daily -->\n  <latesttime hour=\"6\"/>\n") {
		t.Errorf("adding gives\n%s", added)
	}
}

func TestAnAddedScheduleIsReadBackAndPrecedesTheItems(t *testing.T) {
	for _, text := range []string{`<CHANNEL/>`, `<CHANNEL></CHANNEL>`, "<CHANNEL>\n <TITLE>a</TITLE>\n <ITEM HREF='a'/>\n</CHANNEL>"} {
		tree := syntax.Parse(text)
		edited := syntax.Apply(text, []syntax.Edit{assist.AddSchedule(tree, tree.Root)})
		doc, _ := cdfcore.ReadText(edited, cdfcore.Options{})
		item := strings.Index(edited, "<ITEM")
		if len(doc.Tree.Problems) > 0 || doc.Channel.Schedule.Sentence() != "Once a day: 02:00-06:00" || item >= 0 && item < strings.Index(edited, "<SCHEDULE") {
			t.Errorf("%s became\n%s", text, edited)
		}
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1997")
	m.Run()
}

func TestPositionsAgreeWithUTF16(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.StringOf(rapid.SampledFrom([]rune("a\né語😀"))).Draw(t, "text"), rapid.IntRange(1, 60).Draw(t, "times"))
		positions := assist.NewPositions(text, len(utf16.Encode([]rune(text))))
		units := 0
		for offset, r := range text + "." {
			if positions.Units(offset) != units || positions.Bytes(units) != offset {
				t.Fatalf("byte %d is unit %d, but converts to %d and back to %d", offset, units, positions.Units(offset), positions.Bytes(units))
			}
			units += utf16.RuneLen(r)
		}
	})
}

func TestADifferenceKeepsCharactersWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.StringOf(rapid.SampledFrom([]rune("aéèũ語")))
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		edits := assist.Difference(before, after)
		if syntax.Apply(before, edits) != after || edits != nil && !utf8.ValidString(edits[0].Text+"."+before[edits[0].Start:edits[0].End]) {
			t.Fatalf("bad edits %+v", edits)
		}
	})
}

func FuzzAnyTextAtAnyOffset(f *testing.F) {
	f.Add("<?xml?><CHANNEL HREF=a LEVEL= \"1\"><!-- c --><ITEM HREF='é><TITLE>a<b></ITEM><LOGO STYLE=“I”/></x><SCHEDULE><")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := cdfcore.ReadText(text, cdfcore.Options{})
		if err != nil || len(text) > 400 {
			t.Skip()
		}
		done := 0
		for _, token := range assist.Highlight(doc.Tree, syntax.Span{End: len(text)}) {
			if token.Start < done || token.End > len(text) {
				t.Fatalf("token %+v overlaps another, or leaves the text", token)
			}
			done = token.End
		}
		for offset := range len(text) + 1 {
			assist.Hover(doc.Tree, offset)
			if c := assist.Complete(doc.Tree, offset, now); c.Options != nil && (c.Start > offset || c.End < offset || c.End > len(text)) {
				t.Fatalf("at %d the completion replaces %+v", offset, c.Span)
			}
			if doc.Channel != nil {
				assist.PathAt(&doc.Channel.Node, offset)
			}
		}
	})
}
