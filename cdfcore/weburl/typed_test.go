package weburl_test

import (
	"testing"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

func TestTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"a.test":                    "https://a.test/",
		" A.test/docs?u=http://b ":  "https://a.test/docs?u=http://b",
		"//a.test/":                 "https://a.test/",
		"HTTP://a.test":             "http://a.test/",
		"ann:secret@a.test/":        "https://ann:secret@a.test/",
		"localhost:8000/docs/":      "http://localhost:8000/docs/",
		"127.0.0.1":                 "http://127.0.0.1/",
		"[::1]:81":                  "http://[::1]:81/",
		"a.test:8080":               "http://a.test:8080/",
		"nas:443":                   "https://nas/",
		"ftp://a.test/":             "",
		"./site/c.cdf":              "",
		"/home/ann/c.cdf":           "",
		"ann:sec/ret@a.test/ a b c": "",
		"":                          "",
	} {
		if got, err := weburl.Typed(typed); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("Typed(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}
