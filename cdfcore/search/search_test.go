package search_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore/search"
)

var library = []search.Page{
	page("dessert", `<title>Puddings</title><nav>Kitchen</nav><h1>Puddings</h1><p>Burn the sugar on a Crème Brûlée.<h2 id="à la">Custard</h2><p>Stir the eggs.<footer>Imprint</footer>`),
	page("paths", `<title>Paths</title><h1>Paths</h1><dl><dt id=join>os.path.join(a, b)<dd>Gives one name.</dl><p>See lru_cache, and C++.`),
	page("walks", `<title>Walks</title><p>Join us on the path, with an OS map. We were running, and copying the files. Plan C.`),
	page("tokyo", "<meta charset=shift_jis><title>\x93\x8c\x8b\x9e</title><p>\x93\x8c\x8b\x9e\x93\x73\x82\xcc\x93\x56\x8b\x43\x82\xcd\x90\xb0\x82\xea"),
	page("beijing", `<html lang=zh><p>北京的天气很好。ｶﾞｲﾄﾞ 서울에서`),
	page("latin1", "<html lang=de><p>Die Stra\xdfe der H\xe4user in K\xf8benhavn"),
	page("moscow", `<html lang=ru><p>Новые КНИГИ`),
	page("menu", `<p><a href=a>Custard</a><p><a href=b>Regatta</a>`),
}

func TestWhatIsFound(t *testing.T) {
	index, _ := indexed(t, library...)
	for query, want := range map[string]string{
		"creme brulee": "dessert", "CRÈME": "dessert", "cre\u0300me": "dessert", "brul": "dessert", "brul ": "", "sugar eggs": "dessert", "sugar map": "",
		"kitchen": "", "imprint": "", "custard": "dessert", "regatta": "menu",
		`"the sugar"`: "dessert", `"sugar the"`: "", `“the sugar”`: "dessert", `"the sug`: "dessert", `"the sug"`: "", `"brulee custard"`: "",
		"os.path.join": "paths", "os.path.jo": "paths", "path.os": "paths walks", "os path join": "paths walks", "lru_cache": "paths", "c++": "paths walks",
		"run ": "walks", "copies ": "walks", "filing ": "walks", `"run"`: "",
		"東京": "tokyo", "京": "tokyo beijing", "京東": "", "東京都の天気": "tokyo", "天气": "beijing", "ガイド": "beijing", "カイト": "", "서울": "beijing",
		"strasse": "latin1", "haus ": "latin1", "kobenhavn": "latin1", "книга ": "moscow",
		"": "", `" "`: "", "?!": "",
	} {
		if got := strings.Join(names(find(t, index, query)), " "); got != want {
			t.Errorf("%s: found %q, want %q", query, got, want)
		}
	}
}

func TestSnippetsAndSections(t *testing.T) {
	filler := strings.Repeat("Some words fill the page. ", 30)
	index, _ := indexed(t, append(slices.Clone(library), page("long", "<h1>Long</h1><h2 id=far>Far</h2>"+strings.Repeat("<p>"+filler, 9)+"<p>A &lt;needle&gt; lies here. "+filler))...)
	for query, want := range map[string]string{
		"creme":        "||Burn the sugar on a [Crème] Brûlée.",
		"egg":          "#%C3%A0%20la|Custard|Stir the [eggs].",
		"os.path.join": "#join|os.path.join(a, b)|[os.path.join](a, b) Gives one name. See lru_cache, and C++.",
		`"the sugar"`:  "||Burn [the sugar] on a Crème Brûlée.",
		"都の天気":         "||東京[都の天気]は晴れ",
		"needle":       "#far|Far|A <[needle]> lies here. " + strings.Repeat("Some words fill the page. ", 6) + "Some words fill the…",
	} {
		result := find(t, index, query)[0]
		if got := result.Fragment() + "|" + result.Section + "|" + marked(result); got != want {
			t.Errorf("%s:\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestOrder(t *testing.T) {
	index, _ := indexed(t,
		page("a", `<title>Boats</title><p>The tables are set. A low tide.`),
		page("b", `<title>Boats</title><p>They print tide tables here.`),
		page("c", `<title>Boats</title><h1>Boats</h1><h2>Tide tables</h2><p>Look here.`),
		page("d", `<title>Tide tables</title><p>Look there.`),
		page("d/index.html", `<title>Tide tables</title><p>Look there.`),
	)
	if got := strings.Join(names(find(t, index, "tide tables")), " "); got != "d c b a" {
		t.Error(got)
	}
	results, _ := index.Search("tide tables", search.Options{Limit: 2, Allow: func(url string) bool { return url != site+"d" }})
	if got := strings.Join(names(results), " "); got != "d/index.html c" {
		t.Error(got)
	}
}

func TestALongQueryIsRefused(t *testing.T) {
	index, _ := indexed(t, library...)
	for _, query := range []string{strings.Repeat("a", 1001), strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz0123456", ""), " ")} {
		if _, err := index.Search(query, search.Options{}); !errors.Is(err, search.ErrLongQuery) {
			t.Errorf("%.20s: %v", query, err)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{`"the sugar" os.path.jo`, "東京都の天気 ｶﾞ", `"" “a`, "e\u0301\xff ß", "\u0670 ﷺ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		// A page that has the query as its text must be found by it.
		text := strings.NewReplacer("<", " ", "&", " ").Replace(strings.ToValidUTF8(query, " "))
		index, _ := indexed(t, library[0], page("own", "<p>"+strings.Repeat("filler ", len(query)%20)+text+" and the end"))
		results, err := index.Search(query, search.Options{})
		if err != nil && !errors.Is(err, search.ErrLongQuery) {
			t.Fatal(err)
		}
		if err == nil && text == query && strings.ContainsAny(query, "abc京") && !strings.ContainsFunc(query, dropped) && !slices.Contains(names(results), "own") {
			t.Error("its own text was not found")
		}
		for _, result := range results {
			var whole string
			for _, piece := range result.Pieces() {
				if whole += piece.Text; !utf8.ValidString(piece.Text) {
					t.Errorf("piece %q", piece.Text)
				}
			}
			if whole != result.Snippet {
				t.Errorf("the pieces of %q make %q", result.Snippet, whole)
			}
		}
	})
}

// dropped characters are not shown, and so join the words around them in a page.
func dropped(c rune) bool {
	return c == 0x1b || c >= 0x7f && c < 0xa0 || strings.ContainsRune("\u00ad\u200b\ufeff", c)
}
