package cdfcore_test

import (
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

func seeds(t testing.TB) (texts []string) {
	for _, name := range fixtures {
		texts = append(texts, readFile(t, "testdata", name+".cdf"))
	}
	for _, rule := range lint.Rules {
		texts = append(texts, rule.Bad)
	}
	return texts
}

func holdsProperties(t *testing.T, text string) (formatted bool) {
	doc := read(t, text)
	options := lint.Options{Profiles: lint.Profiles}
	for _, d := range lint.Check(doc, options) {
		if d.Start < 0 || d.End < d.Start || d.End > len(doc.Text) || d.Line < 1 || d.Column < 1 {
			t.Fatalf("%+v is not within %q", d, text)
		}
	}
	if doc.Channel == nil {
		return false
	}
	fixed, _ := lint.FixAll(doc, options)
	if i := slices.IndexFunc(lint.Check(fixed, options), func(d lint.Diagnostic) bool { return d.Fix != nil }); i >= 0 {
		t.Fatalf("fixing %q does not converge: %+v in %q", text, lint.Check(fixed, options)[i], fixed.Text)
	}
	once, err := doc.Format()
	if err != nil {
		return false
	}
	sameModel(t, "formatting", doc, doc.WithText(once))
	if twice, err := doc.WithText(once).Format(); twice != once {
		t.Fatalf("formatting %q gives\n%q and then\n%q, %v", text, once, twice, err)
	}
	if _, err := doc.Upgrade(); err != nil {
		t.Fatalf("%q formats but does not upgrade: %v", text, err)
	}
	if written := cdfcore.Write(doc.Channel); xmlError(string(written)) != nil {
		t.Fatalf("%q is written as %q: %v", text, written, xmlError(string(written)))
	}
	return true
}

func xmlError(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// damage makes the slips that hands make: something lost, doubled, or typed in the wrong place.
func damage(random *rand.Rand, text string) string {
	slips := strings.Fields(`" ' < > / & = /> </ <!-- --> <![CDATA[ ]]> <? &amp &#38 <ITEM> </ITEM> <TITLE> </TITLE> <CHANNEL> </CHANNEL> <X> </X> “ \`)
	for range 1 + random.IntN(3) {
		at := random.IntN(len(text) + 1)
		end := min(len(text), at+1+random.IntN(2)*random.IntN(30))
		switch random.IntN(4) {
		case 0:
			text = text[:at] + text[end:]
		case 1:
			text = text[:end] + text[at:]
		case 2:
			text = text[:at] + []string{" ", "\n", "\r\n\r\n"}[random.IntN(3)] + text[at:]
		default:
			text = text[:at] + slips[random.IntN(len(slips))] + text[at:]
		}
	}
	return text
}

func TestDamagedFiles(t *testing.T) {
	texts, random := seeds(t), rand.New(rand.NewPCG(5, 6))
	runs, formatted := 5000, 0
	if testing.Short() {
		runs = 500
	}
	for range runs {
		if holdsProperties(t, damage(random, texts[random.IntN(len(texts))])) {
			formatted++
		}
	}
	if formatted < runs/3 {
		t.Errorf("only %d of %d files could be formatted", formatted, runs)
	}
}

// One slip of syntax must be repaired to a file that reads the same, and that an XML parser accepts.
func TestSyntaxRepairsKeepTheMeaning(t *testing.T) {
	clean := strings.Replace(readFile(t, "testdata", "everything.cdf"), `<?XML VERSION="1.0" ENCODING="UTF-8"?>`, "", 1)
	repaired := 0
	for at := range len(clean) {
		if !strings.Contains(`"/>;`, clean[at:at+1]) {
			continue
		}
		doc := read(t, clean[:at]+clean[at+1:])
		if doc.Tree.Problems == nil || slices.ContainsFunc(doc.Tree.Problems, func(p syntax.Problem) bool { return p.Repair == nil }) {
			continue
		}
		fixed, _ := lint.FixAll(doc, lint.Options{})
		sameModel(t, "repairing", doc, fixed)
		if err := xmlError(fixed.Text); err != nil {
			t.Errorf("%v in %s", err, fixed.Text)
		}
		repaired++
	}
	if repaired < 150 {
		t.Errorf("only %d slips could be repaired", repaired)
	}
}

func FuzzDocument(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { holdsProperties(t, text) })
}
