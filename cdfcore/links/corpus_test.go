package links_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/channelbar/channelbar/cdfcore/links"
)

func corpusPages(tb testing.TB) map[string]links.Document {
	tb.Helper()
	corpus := os.Getenv("CHANNELBAR_CORPUS")
	if corpus == "" {
		tb.Skip("CHANNELBAR_CORPUS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(corpus, "pages", "*.html"))
	if len(paths) == 0 {
		tb.Fatal("the corpus has no pages")
	}
	pages := map[string]links.Document{}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		pages[filepath.Base(path)] = document("text/html; charset=utf-8", string(body))
	}
	return pages
}

var (
	oracleAttributes = map[string]string{
		"href":       "a, area, link, use, image",
		"src":        "img, script, iframe, frame, layer, embed, source, video, audio, track, input",
		"data-src":   "img, iframe, source",
		"action":     "form",
		"background": "*",
		"poster":     "*",
		"cite":       "*",
		"longdesc":   "*",
		"codebase":   "*",
		"data":       "object",
	}
	oracleCSS     = regexp.MustCompile(`(?i)(?:url\(\s*['"]?|@import\s*['"])([^'")]*)`)
	oracleComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	oracleSrcset  = regexp.MustCompile(`(?:^|,)\s*(\S*[^\s,])`)
	oracleRefresh = regexp.MustCompile(`(?i)url=(.*)`)
	notALink      = regexp.MustCompile(`(?i)^($|#|data:|javascript:|about:)`)
)

func tree(t *testing.T, body []byte) *goquery.Document {
	root, err := html.ParseWithOptions(bytes.NewReader(body), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	return goquery.NewDocumentFromNode(root)
}

// oracle lists a page's URLs from goquery's tree, sharing no code with the scanner.
func oracle(t *testing.T, body []byte) map[string]bool {
	page := tree(t, body)
	refs := map[string]bool{}
	add := func(ref string) {
		if ref = strings.TrimSpace(ref); !notALink.MatchString(ref) {
			refs[ref] = true
		}
	}
	addMatches := func(pattern *regexp.Regexp, text string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			add(match[1])
		}
	}
	for attribute, selector := range oracleAttributes {
		for _, element := range page.Find(selector).EachIter() {
			add(element.AttrOr(attribute, ""))
		}
	}
	for _, element := range page.Find("*").EachIter() {
		addMatches(oracleCSS, element.AttrOr("style", ""))
		addMatches(oracleSrcset, element.AttrOr("srcset", ""))
		addMatches(oracleSrcset, element.AttrOr("data-srcset", ""))
		if element.Is("style") {
			addMatches(oracleCSS, oracleComment.ReplaceAllString(element.Text(), ""))
		} else if strings.EqualFold(element.AttrOr("http-equiv", ""), "refresh") {
			addMatches(oracleRefresh, element.AttrOr("content", ""))
		}
	}
	return refs
}

// scannedRefs includes the mentions, which Find leaves out.
func scannedRefs(doc links.Document) map[string]bool {
	refs := map[string]bool{}
	links.Rewrite(doc, links.Options{Map: func(link links.Link) string {
		if !notALink.MatchString(link.Ref) {
			refs[link.Ref] = true
		}
		return link.Ref
	}})
	return refs
}

func TestCorpusAgainstGoquery(t *testing.T) {
	total := 0
	for name, doc := range corpusPages(t) {
		t.Run(name, func(t *testing.T) {
			want, got := oracle(t, doc.Body), scannedRefs(doc)
			for ref := range want {
				if !got[ref] {
					t.Errorf("only goquery finds %q", ref)
				}
			}
			for ref := range got {
				if !want[ref] {
					t.Errorf("only the scanner finds %q", ref)
				}
			}
			total += len(want)
			checkRewriting(t, doc)
		})
	}
	t.Logf("%d distinct URLs", total)
}

func benchmarkCorpus(b *testing.B, work func(links.Document)) {
	pages, size := corpusPages(b), 0
	for _, doc := range pages {
		size += len(doc.Body)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, doc := range pages {
			work(doc)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	benchmarkCorpus(b, func(doc links.Document) { links.Find(doc) })
}

func BenchmarkRewrite(b *testing.B) {
	benchmarkCorpus(b, func(doc links.Document) { links.Rewrite(doc, links.Options{Map: toCopy, Mode: links.Served}) })
}
