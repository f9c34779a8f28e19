package lint

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Far more rounds than any file needs: each settles all the fixes that do not touch one another.
const maxRounds = 40

// FixAll applies every fix, and those that they uncover. It gives the repaired document, which is
// doc itself if there was nothing to fix, and the findings that it repaired.
func FixAll(doc *cdfcore.Document, options Options) (*cdfcore.Document, []Diagnostic) {
	var repaired []Diagnostic
	options.SpansOnly, options.NoEdits = true, false
	for range maxRounds {
		fixable := slices.DeleteFunc(Check(doc, options), func(d Diagnostic) bool { return d.Fix == nil })
		// The other repairs edit tags and values, so they wait until those are sound.
		if slices.ContainsFunc(fixable, isSyntax) {
			fixable = slices.DeleteFunc(fixable, func(d Diagnostic) bool { return !isSyntax(d) })
		}
		if len(fixable) == 0 {
			break
		}
		slices.SortStableFunc(fixable, func(a, b Diagnostic) int {
			return slices.Index(Rules, Lookup(a.Rule)) - slices.Index(Rules, Lookup(b.Rule))
		})
		var edits []syntax.Edit
		touched := make([]bool, len(doc.Text)+1)
		for _, d := range fixable {
			if claim(touched, d.Fix.Edits) {
				edits, repaired = append(edits, d.Fix.Edits...), append(repaired, d)
			}
		}
		doc = doc.WithText(syntax.Apply(doc.Text, edits))
	}
	return doc, repaired
}

func isSyntax(d Diagnostic) bool { return Lookup(d.Rule).problem != 0 }

// claim marks the offsets that the edits touch, unless another fix has touched one of them.
func claim(touched []bool, edits []syntax.Edit) bool {
	for _, edit := range edits {
		if slices.Contains(touched[edit.Start:edit.End+1], true) {
			return false
		}
	}
	for _, edit := range edits {
		for offset := edit.Start; offset <= edit.End; offset++ {
			touched[offset] = true
		}
	}
	return true
}
