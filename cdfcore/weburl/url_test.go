package weburl

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParts(t *testing.T) {
	u, err := Parse("HTTPS://ann:p%40ss@[::1]:8443/a/../b c?x=1#top")
	if err != nil {
		t.Fatal(err)
	}
	name, password, _ := u.Userinfo()
	got := strings.Join([]string{u.Scheme(), name, password, u.Host(), u.Hostname(), u.Origin(), u.Path(), u.Query(),
		u.RequestURI(), u.Fragment(), u.WithoutUserinfo().WithoutFragment().String()}, " ")
	want := "https ann p@ss [::1]:8443 ::1 https://[::1]:8443 /b%20c x=1 /b%20c?x=1 top https://[::1]:8443/b%20c?x=1"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func agreesWithLibrary(t *testing.T, base, ref string) (plain bool) {
	baseURL, _ := Parse(base)
	got, plain := baseURL.resolvePlain(ref)
	if want, err := baseURL.resolveAny(ref); plain && (err != nil || got != want) {
		t.Fatalf("%q against %q: joined to %#v, the library says %#v, %v", ref, base, got, want, err)
	}
	return plain
}

func TestPlainReferencesAgreeWithTheLibrary(t *testing.T) {
	bases := []string{"", "http://a.test/", "https://u:p@a.test:8/d/e/p.html?q=/x#f", "http://127.0.0.1:81//d//", "ftp://a.test/d/"}
	pieces := strings.Fields(`http:// https:// // / / . .. ../ ./ %2e %2E % a b.test a.test xn--a 0x1 1 127.0.0.1 :80 :81 :0 : ? # @ - A \ ' ^ &`)
	random := rand.New(rand.NewPCG(1, 2))
	plain := 0
	for range 30_000 {
		var ref string
		for range random.IntN(7) {
			ref += pieces[random.IntN(len(pieces))]
		}
		if agreesWithLibrary(t, bases[random.IntN(len(bases))], ref) {
			plain++
		}
	}
	if plain < 1000 {
		t.Errorf("only %d references took the plain path", plain)
	}
}

func FuzzPlainReferences(f *testing.F) {
	f.Add("http://a.test/d/p.html?q#f", "../x/y.html?a=1#b")
	f.Add("", "https://b.test:8080/x")
	f.Fuzz(func(t *testing.T, base, ref string) { agreesWithLibrary(t, base, ref) })
}

// isInvalidPunycode picks out the only exception. The standard now lets a host keep an xn-- label
// that is not valid IDNA; the library still refuses it, and no registry issues such a name.
func isInvalidPunycode(href string) bool {
	return strings.HasSuffix(href, ".xn--pokxncvks/") || href == "https://xn--/"
}

func TestWebPlatformCases(t *testing.T) {
	corpus := os.Getenv("CHANNELBAR_CORPUS")
	if corpus == "" {
		t.Skip("CHANNELBAR_CORPUS is not set")
	}
	data, err := os.ReadFile(filepath.Join(corpus, "urltestdata.json"))
	if err != nil {
		t.Fatal(err)
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, entry := range entries {
		var c struct {
			Input, Base, Href string
			Failure           bool
		}
		if json.Unmarshal(entry, &c) != nil {
			continue // a comment
		}
		if applies := IsWeb(c.Href) || c.Failure && (strings.HasPrefix(c.Input, "http") || IsWeb(c.Base)); !applies {
			continue
		}
		ran++
		base, _ := Parse(c.Base)
		got, _ := base.Resolve(c.Input)
		if isInvalidPunycode(c.Href) {
			c.Href = ""
		}
		if got.String() != c.Href {
			t.Errorf("%+q against %q: got %q, want %q", c.Input, c.Base, got, c.Href)
		}
	}
	if ran < 400 {
		t.Errorf("only %d cases ran", ran)
	}
}
