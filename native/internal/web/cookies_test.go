package web

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const cookieFile = `# Netscape HTTP Cookie File

.a.test	TRUE	/	FALSE	2000000000	wide	1
#HttpOnly_www.a.test	FALSE	/docs/	TRUE	0	sid	"x=y"
www.a.test	FALSE	/	FALSE	2000000000.5	blank	
www.a.test	FALSE	/	FALSE	1000	old	1
a.test	FALSE	/	FALSE	0	apex	1
.bank.test	TRUE	/	FALSE	0	other	1
`

func sent(file, url string) string {
	site, _ := weburl.Parse(url)
	cookies, err := ReadCookies([]byte(file), site, time.Unix(1.8e9, 0))
	if err != nil {
		return err.Error()
	}
	return strings.Join(cookies.pairsFor(site), "; ")
}

func TestACookieFileAsPeopleSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cookieFile)
	for name, file := range map[string]string{
		"clean": cookieFile, "UTF-16": wide, "BOM": "\ufeff" + cookieFile,
		"CRLF": strings.ReplaceAll(cookieFile, "\n", "\r\n"), "CR": strings.ReplaceAll(cookieFile, "\n", "\r"),
		"pasted": strings.ReplaceAll(cookieFile, "\t", "   "), "padded": strings.ReplaceAll(cookieFile, "\t", " \t "),
	} {
		if got := sent(file, "https://www.a.test/docs/a"); got != `sid="x=y"; wide=1; blank=` {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for _, c := range [][3]string{
		{cookieFile, "http://www.a.test/docs/a", "wide=1; blank="},
		{cookieFile, "https://aa.test/", "it has no cookie for aa.test"},
		{"a.test\tFALSE\t/\tFALSE\t1000\tsid\t1", "https://a.test/", "its cookies for a.test have expired"},
		{`[{"name": "sid", "value": "secret"}]`, "https://a.test/", "line 1 is not a cookie in Netscape's format"},
	} {
		if got := sent(c[0], c[1]); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
}

func FuzzReadCookies(f *testing.F) {
	f.Add(cookieFile)
	f.Fuzz(func(t *testing.T, file string) {
		if got := sent(file, "https://www.a.test/docs/a"); strings.ContainsAny(got, "\r\n\x00") {
			t.Errorf("a header would hold %q", got)
		}
	})
}
