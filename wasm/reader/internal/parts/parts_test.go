package parts_test

import (
	"testing"

	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

func TestAnUntitledChannelTakesItsSitesInitial(t *testing.T) {
	for title, want := range map[string]string{"harbour": "H", "https://www.quay.test/c.cdf": "Q", "www.quay.test": "Q", "": "?"} {
		if got := parts.Logo("", title).Children[0].Text; got != want {
			t.Errorf("the initial of %q is %q, want %q", title, got, want)
		}
	}
}
