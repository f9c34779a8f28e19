package links_test

import (
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/links"
)

func TestTheStartOfABodyFitsItsLimitInUTF8(t *testing.T) {
	for name, c := range map[string]struct{ contentType, body, want string }{
		"a short body":     {typeHTML, "tide", "tide"},
		"ASCII":            {typeHTML, strings.Repeat("a", 30), strings.Repeat("a", 20)},
		"half a character": {typeHTML, strings.Repeat("€", 10), strings.Repeat("€", 6)},
		"bytes that grow":  {typeHTML + "; charset=windows-1252", strings.Repeat("\x80", 10), strings.Repeat("€", 6)},
	} {
		start := links.Document{ContentType: c.contentType, Body: links.Start([]byte(c.body), 20)}
		if got := string(start.UTF8()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
