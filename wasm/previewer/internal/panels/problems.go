package panels

import (
	"sort"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// PlacesIn lists the places of a problem, repeats included, that start inside the span.
func PlacesIn(problem *lint.Diagnostic, span syntax.Span) []lint.Place {
	from := func(offset int) int {
		return sort.Search(len(problem.Repeats), func(i int) bool { return problem.Repeats[i].Start >= offset })
	}
	places := problem.Repeats[from(span.Start):from(span.End)]
	if span.Start <= problem.Start && problem.Start < span.End {
		return append([]lint.Place{problem.Place}, places...)
	}
	return places
}

// Tally counts the problems by severity.
func Tally(problems []lint.Diagnostic) (badges []*ui.Node) {
	counts := map[lint.Severity]int{}
	for i := range problems {
		counts[problems[i].Severity]++
	}
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if counts[severity] > 0 {
			badges = append(badges, ui.Say("span badge "+string(severity), words.Count(counts[severity], string(severity))))
		}
	}
	if badges == nil {
		badges = append(badges, ui.Say("span badge good", "None found"))
	}
	return badges
}

// ProblemTools are the profile picker, "Fix all" and, for a file in the 1997 draft's form, "Upgrade".
func ProblemTools(problems []lint.Diagnostic, profile lint.Profile, draft bool) []*ui.Node {
	picker := ui.El("select", ui.Say("option", "Standard").Attr("value", ""))
	for _, choice := range lint.Profiles {
		picker.Add(ui.Say("option", profileLabel(choice)).Attr("value", string(choice)))
	}
	picker.Attr("id", "profile").Attr("data-action", "profile").Attr("value", string(profile))
	fixable := false
	for i := range problems {
		fixable = fixable || problems[i].Fix != nil
	}
	return []*ui.Node{
		ui.El("label field inline", ui.Text("Profile"), picker),
		ui.If(draft, ui.Button("small", "Upgrade", "upgrade", "").Attr("title", "Rewrite the 1997 draft's form as the final one")),
		ui.Button("small", "Fix all", "fix-all", "").Class("primary", fixable).Flag("disabled", !fixable),
	}
}

func profileLabel(profile lint.Profile) string {
	labels := map[lint.Profile]string{
		lint.IE4: "Internet Explorer 4", lint.Netcaster: "Netcaster", lint.XML: "Well-formed XML", lint.Guide: "Channel Guide",
	}
	if label, ok := labels[profile]; ok {
		return label
	}
	return string(profile)
}

// Problems lists the problems, each leading to its place in the source and to its rule's page.
func Problems(problems []lint.Diagnostic, shown Shown) (rows []*ui.Node) {
	for i, problem := range problems[:min(len(problems), shown.Rows("problems"))] {
		index, severity := strconv.Itoa(i), string(problem.Severity)
		place := "line " + strconv.Itoa(problem.Line)
		row := ui.El("div problem "+severity,
			ui.Say("span problem-severity", severity),
			ui.Control("problem-message", problem.Message, "show-problem", index).
				Add(ui.Text(" "), ui.Say("span problem-place", place)))
		if problem.Fix != nil {
			row.Add(ui.Button("small", problem.Fix.Title, "fix-listed", problem.Rule+"@"+index))
		}
		rows = append(rows, row.Add(ui.Say("a problem-rule", "Why?").Attr("href", "rules.html#"+problem.Rule).
			Attr("target", "_blank").Attr("title", problem.Rule)))
	}
	return append(rows, shown.moreButton("problems", len(problems)))
}
