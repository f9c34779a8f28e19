package history

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/clipperhouse/uax29/v2/words"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// context is how many words and spaces are kept on each side of a change.
const context = 16

// compareWords compares paragraphs first, and then the words of those that differ.
func compareWords(diff *api.PageDiff, before, after pagetext.Page) {
	if before.Title != after.Title && before.Title != "" && after.Title != "" {
		addPassages(diff, "Title", []string{before.Title}, []string{after.Title})
	}
	old, now := paragraphs(before), paragraphs(after)
	heading, read := "", 0
	for _, edit := range edits(old, now) {
		for ; read < edit.ReplStart; read++ {
			if after.Blocks[read].Heading != 0 {
				heading = now[read]
			}
		}
		addPassages(diff, heading, old[edit.Start:edit.End], now[edit.ReplStart:edit.ReplEnd])
	}
}

func paragraphs(page pagetext.Page) []string {
	texts := make([]string, len(page.Blocks))
	for i, block := range page.Blocks {
		texts[i] = block.Text
	}
	return texts
}

// edits turn a into b. The library bounds its work by giving up after some dozens of edits, and
// calls all the rest one. So that one is compared again, a bounded number of times.
func edits(a, b []string) []lcs.Diff {
	const rounds = 100
	all := lcs.DiffLines(a, b)
	for found, round := all, 0; len(found) > 1 && round < rounds; round++ {
		size := func(d lcs.Diff) int { return min(d.End-d.Start, d.ReplEnd-d.ReplStart) }
		rest := slices.MaxFunc(found, func(x, y lcs.Diff) int { return size(x) - size(y) })
		found = lcs.DiffLines(a[rest.Start:rest.End], b[rest.ReplStart:rest.ReplEnd])
		for i, d := range found {
			found[i] = lcs.Diff{Start: d.Start + rest.Start, End: d.End + rest.Start, ReplStart: d.ReplStart + rest.ReplStart, ReplEnd: d.ReplEnd + rest.ReplStart}
		}
		at := slices.Index(all, rest)
		all = slices.Replace(all, at, at+1, found...)
	}
	return all
}

// split gives words, and what is between them. A very long text stays whole, which bounds memory.
func split(paragraphs []string) (tokens []string) {
	const longest = 256 << 10
	text := strings.Join(paragraphs, "\n")
	if len(text) > longest {
		return []string{text}
	}
	for segments := words.FromString(text); segments.Next(); {
		tokens = append(tokens, segments.Value())
	}
	return tokens
}

func countWords(tokens []string) (count int) {
	for _, token := range tokens {
		for segments := words.FromString(token); segments.Next(); {
			if strings.ContainsFunc(segments.Value(), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
				count++
			}
		}
	}
	return count
}

// joined makes one edit of those that only spaces and punctuation part, which reads as a phrase.
func joined(old []string, all []lcs.Diff) (result []lcs.Diff) {
	for _, edit := range all {
		if last := len(result) - 1; last >= 0 && countWords(old[result[last].End:edit.Start]) == 0 {
			result[last].End, result[last].ReplEnd = edit.End, edit.ReplEnd
		} else {
			result = append(result, edit)
		}
	}
	return result
}

func addPassages(diff *api.PageDiff, heading string, before, after []string) {
	old, now := split(before), split(after)
	var runs []api.Run
	add := func(change, before string, tokens []string, after string) {
		if len(tokens) > 0 {
			runs = append(runs, api.Run{Text: before + strings.Join(tokens, "") + after, Change: change})
		}
	}
	end := func(rest []string) {
		if len(rest) > context {
			add("", "", rest[:context], "…")
		} else {
			add("", "", rest, "")
		}
		diff.Passages, runs = append(diff.Passages, api.Passage{Heading: heading, Runs: runs}), nil
	}
	done := 0
	for _, edit := range joined(old, edits(old, now)) {
		between := old[done:edit.Start]
		if runs != nil && len(between) > 2*context {
			end(between)
		}
		if runs == nil && len(between) > context {
			add("", "…", between[len(between)-context:], "")
		} else {
			add("", "", between, "")
		}
		removed, added := old[edit.Start:edit.End], now[edit.ReplStart:edit.ReplEnd]
		add(api.RunRemoved, "", removed, "")
		add(api.RunAdded, "", added, "")
		diff.WordsRemoved, diff.WordsAdded, done = diff.WordsRemoved+countWords(removed), diff.WordsAdded+countWords(added), edit.End
	}
	if runs != nil {
		end(old[done:])
	}
}

// Marked writes a passage as git's word diff does: [-removed-] and {+added+}. Style, unless it is
// nil, is given each run's text with its marks.
func Marked(passage api.Passage, style func(change, text string) string) string {
	var text strings.Builder
	for _, run := range passage.Runs {
		switch run.Change {
		case api.RunAdded:
			run.Text = "{+" + run.Text + "+}"
		case api.RunRemoved:
			run.Text = "[-" + run.Text + "-]"
		}
		if style != nil {
			run.Text = style(run.Change, run.Text)
		}
		text.WriteString(run.Text)
	}
	return text.String()
}
