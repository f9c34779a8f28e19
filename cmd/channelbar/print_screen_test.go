package main

import (
	"strings"
	"testing"
)

func TestAScreenShowsSignsHoweverTheTextIsSplit(t *testing.T) {
	const text = "é\t\x1b[2J\r\n\u009b\rx\x9b\n"
	for size := 1; size <= len(text); size++ {
		var shown strings.Builder
		out := &screen{out: &shown}
		for at := 0; at < len(text); at += size {
			_, _ = out.Write([]byte(text[at:min(len(text), at+size)]))
		}
		if want := "é\t␛[2J\n\uFFFD␍x\uFFFD\n"; shown.String() != want {
			t.Errorf("in writes of %d bytes: %q, want %q", size, shown.String(), want)
		}
	}
}

func TestAnAddressNeedsNoScheme(t *testing.T) {
	for typed, want := range map[string]string{
		"a.test/feed": "https://a.test/feed", "me:secret@a.test": "https://a.test/", "127.0.0.1:80/a": "http://127.0.0.1/a",
		"news.cdf": "news.cdf", "testdata/absent.cdf": "testdata/absent.cdf", "main.go/a": "main.go/a",
	} {
		if got := (input{name: typed}).String(); got != want {
			t.Errorf("%s is shown as %s, want %s", typed, got, want)
		}
	}
}
