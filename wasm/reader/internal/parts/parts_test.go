package parts_test

import (
	"testing"
	"time"

	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

func TestAnUntitledChannelTakesItsSitesInitial(t *testing.T) {
	for title, want := range map[string]string{"harbour": "H", "https://www.quay.test/c.cdf": "Q", "www.quay.test": "Q", "": "?"} {
		if got := parts.Logo("", title).Children[0].Text; got != want {
			t.Errorf("the initial of %q is %q, want %q", title, got, want)
		}
	}
}

func TestATimeIsRoundedNotCut(t *testing.T) {
	now := time.Now()
	for distance, want := range map[time.Duration]string{
		119 * time.Minute: "2 hours from now", -59*time.Minute - 40*time.Second: "1 hour ago", -47 * time.Hour: "2 days ago",
		-time.Second: "just now", -360 * 24 * time.Hour: "1 year ago",
	} {
		if got := parts.When(now.Add(distance), now); got != want {
			t.Errorf("%s is %q, want %q", distance, got, want)
		}
	}
}
