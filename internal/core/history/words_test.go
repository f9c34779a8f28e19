package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

func compared(before, after string) (diff api.PageDiff) {
	read := func(html string) pagetext.Page {
		return pagetext.Read(links.Document{ContentType: "text/html; charset=utf-8", Body: []byte(html)})
	}
	compareWords(&diff, read(before), read(after))
	return diff
}

func TestChangedWordsAreMarkedInTheirPassages(t *testing.T) {
	const long = "a b c d e f g h i j k l m n o p q r s t"
	for _, c := range []struct{ before, after, want string }{
		{"<p>High water at six.", "<p>High <b>water</b>\n at six.<!-- now -->", ""},
		{"<h2>Tides</h2><p>High water at six.", "<h2>Tides</h2><p>Very low tide at six.", "Tides: [-High water-]{+Very low tide+} at six."},
		{"<title>Old news</title><p>Text", "<title>New news</title><p>Text", "Title: [-Old-]{+New+} news"},
		{"<p>One<p>Three", "<p>One<p>Two<p>and a half<p>Three", ": {+Two\nand a half+}"},
		{"<p>x " + long + " x", "<p>y " + long + " y", ": [-x-]{+y+} a b c d e f g h…|: …m n o p q r s t [-x-]{+y+}"},
		{"<p>今日は晴れです", "<p>今日は雨です", ": 今日は[-晴れ-]{+雨+}です"},
		{"<p>Costs 3.50 now", "<p>Costs 3.75 now", ": Costs [-3.50-]{+3.75+} now"},
	} {
		var got []string
		for _, passage := range compared(c.before, c.after).Passages {
			got = append(got, passage.Heading+": "+Marked(passage, nil))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q, want %q", c.after, got, c.want)
		}
	}
}

func TestManyScatteredChangesAreEachFound(t *testing.T) {
	var before, after strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&before, "<p>Paragraph %d is old.", i)
		fmt.Fprintf(&after, "<p>Paragraph %d is %s.", i, map[bool]string{true: "new", false: "old"}[i%5 == 0])
	}
	if diff := compared(before.String(), after.String()); diff.WordsAdded != 600 || diff.WordsRemoved != 600 {
		t.Errorf("%d words added, %d removed", diff.WordsAdded, diff.WordsRemoved)
	}
}

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (tokens []string) {
		for range random.IntN(600) {
			tokens = append(tokens, fmt.Sprint(random.IntN(12)))
		}
		return tokens
	}
	for range 60 {
		a, b := text(), text()
		got := slices.Clone(a)
		for _, edit := range slices.Backward(edits(a, b)) {
			got = slices.Replace(got, edit.Start, edit.End, b[edit.ReplStart:edit.ReplEnd]...)
		}
		if !slices.Equal(got, b) {
			t.Fatalf("%v became %v, not %v", a, got, b)
		}
	}
}
