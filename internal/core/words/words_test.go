package words_test

import (
	"testing"

	"github.com/channelbar/channelbar/internal/core/words"
)

func TestSize(t *testing.T) {
	for bytes, want := range map[int64]string{
		-1: "0 B", 7: "7 B", 1023: "1023 B", 1024: "1 KiB", 1536: "1.5 KiB", 10235: "10 KiB", 1<<20 - 1: "1 MiB",
		55_000_000: "52 MiB", 2 << 30: "2 GiB", 1 << 52: "4096 TiB",
	} {
		if got := words.Size(bytes); got != want {
			t.Errorf("%d bytes are %q, want %q", bytes, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for number, want := range map[int]string{0: "0 files", 1: "1 file", 999: "999 files", -100_000: "-100,000 files", 1_234_567: "1,234,567 files"} {
		if got := words.Count(number, "file"); got != want {
			t.Errorf("%d is %q, want %q", number, got, want)
		}
	}
}
