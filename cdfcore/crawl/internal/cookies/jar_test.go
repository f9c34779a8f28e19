package cookies_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/internal/cookies"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

var now = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

func url(text string) weburl.URL {
	u, _ := weburl.Parse(text)
	return u
}

func TestWhereACookieGoes(t *testing.T) {
	const from = "https://www.a.test/d/p"
	for _, test := range []struct{ set, to, want string }{
		{"a=1", "http://www.a.test/d/q", "a=1"},
		{"a=1", "https://www.a.test/d", "a=1"},
		{"a=1", "https://www.a.test/dd", ""},
		{"a=1", "https://x.www.a.test/d/", ""},
		{" a = b=c ; PATH=/", "https://www.a.test/", "a=b=c"},
		{"a=1; Domain=.A.test; Path=/", "https://img.a.test/", "a=1"},
		{"a=1; Domain=a.test; Path=/", "https://nota.test/", ""},
		{"a=1; Domain=b.test; Path=/", "https://b.test/", ""},
		{"a=1; Domain=test; Path=/", "https://b.test/", ""},
		{"a=1; Secure", "http://www.a.test/d/", ""},
		{"a=1; Max-Age=30", from, ""},
		{"a=1; Max-Age=90; Expires=Thu, 01 Jan 1970 00:00:00 GMT", from, "a=1"},
		{"a=1; expires=Thu, 01-Jan-1998 00:00:00 GMT", from, ""},
		{"a=1; expires=Saturday, 01-Jan-50 00:00:00 GMT", from, "a=1"},
		{"a=1\na=2", from, "a=2"},
		{"a=1\na=; Max-Age=0", from, ""},
		{"a=1; Path=/\nb=2\nc=3", from, "b=2; c=3; a=1"},
		{"novalue\n=1\na=\x00", from, ""},
	} {
		var jar cookies.Jar
		for header := range strings.SplitSeq(test.set, "\n") {
			jar.Set(now, url(from), header)
		}
		if got := jar.Header(now.Add(time.Minute), url(test.to)); got != test.want {
			t.Errorf("%q to %s: got %q, want %q", test.set, test.to, got, test.want)
		}
	}
}

func TestOneHostCannotFillTheJar(t *testing.T) {
	var jar cookies.Jar
	for i := range 1000 {
		jar.Set(now, url("http://a.test/"), fmt.Sprintf("c%d=1", i))
	}
	if !jar.Set(now, url("http://b.test/"), "b=1") || strings.Count(jar.Header(now, url("http://a.test/")), "=") != 50 {
		t.Error("a host got more than its share")
	}
}

func FuzzCookieStaysInItsHeaderAndDomain(f *testing.F) {
	f.Add("a=1; Domain=a.test; Path=/; Max-Age=5; Expires=Thu, 01 Jan 2070 00:00:00 GMT")
	f.Fuzz(func(t *testing.T, header string) {
		var jar cookies.Jar
		jar.Set(now, url("http://www.a.test/"), header)
		if strings.ContainsAny(jar.Header(now, url("http://www.a.test/")), "\r\n") || jar.Header(now, url("http://b.test/")) != "" {
			t.Errorf("%q escaped", header)
		}
	})
}
