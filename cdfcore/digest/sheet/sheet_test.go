package sheet_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/digest/sheet"
)

func written(t *testing.T, cells ...string) string {
	t.Helper()
	var out strings.Builder
	w := sheet.NewWriter(&out)
	w.Row(cells...)
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	text, marked := strings.CutPrefix(out.String(), "\uFEFF")
	if !marked {
		t.Error("the sheet has no byte order mark")
	}
	return text
}

func TestCellsSurviveAReader(t *testing.T) {
	cells := []string{"a,b", `say "hi"`, "two\nlines", "", " é ", "1-1", "'quoted", strings.Repeat("long ", 2000)}
	got, err := csv.NewReader(strings.NewReader(written(t, cells...))).Read()
	if err != nil || !slices.Equal(got, cells) {
		t.Errorf("read back %q, %v", got, err)
	}
}

func TestFormulasStayText(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "＝1": "'＝1",
		"\t=1": "\"'\t=1\"", "\n=1": "\"'\n=1\"", "a;=1": `"a;=1"`,
	} {
		if got := written(t, cell); got != want+"\r\n" {
			t.Errorf("%q is written %q, want %q", cell, got, want)
		}
	}
}
