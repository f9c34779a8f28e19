package chart_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/reader/internal/chart"
)

var (
	today  = time.Date(2027, 1, 2, 23, 0, 0, 0, time.UTC)
	counts = []hitlog.Count{
		{URL: "a", Day: "1998-01-01", Online: 50},
		{URL: "a", Day: "2027-01-01", Online: 1, Offline: 2},
		{URL: "b", Day: "2027-01-01", Offline: 1},
		{URL: "b", Day: "2027-01-03", Online: 4},
	}
)

func TestBarsShowTheChosenItemsInTheChosenDays(t *testing.T) {
	for item, want := range map[string][]string{
		"":  {"Views by day", "1 Jan: 1 online, 3 offline", "height:75.00%", "height:25.00%", "3 Jan: 4 online, 0 offline", "height:100.00%"},
		"a": {"Views by day", "1 Jan: 1 online, 2 offline", "height:50.00%", "height:25.00%"},
	} {
		var got []string
		for node := range chart.Summarise(counts, item, 7, today).Bars().All {
			for _, name := range []string{"aria-label", "style"} {
				if value, ok := node.Get(name); ok {
					got = append(got, value)
				}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("item %q (-want +got):\n%s", item, diff)
		}
	}
}

func TestItemsAreRankedWithinTheDays(t *testing.T) {
	if diff := cmp.Diff([]string{"b", "a"}, chart.Summarise(counts, "a", 7, today).Busiest()); diff != "" {
		t.Error(diff)
	}
}
