package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/assist"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// edit handles the actions that work on the text. It only proposes edits: the editor makes them,
// so that they can be undone.
func (s *Session) edit(request Request, reply *Reply) {
	var edits []syntax.Edit
	rule, place, _ := strings.Cut(request.Value, "@")
	action, detail, _ := strings.Cut(request.Action, ":")
	if s.refusal == nil && (action == "fix" || action == "fix-here" || action == "fix-listed") {
		s.problems = lint.Check(s.doc, s.lintOptions())
	}
	switch action {
	case "show-problem":
		if index := number(request.Value); index < len(s.problems) {
			reply.Select = &Selection{s.span(s.problems[index].Span), true}
		}
	case "fix":
		offset := s.positions.Bytes(number(place))
		edits = s.fix(func(p lint.Diagnostic) bool { return p.Rule == rule && covers(p, offset) })
	case "fix-here":
		offset := s.positions.Bytes(request.Cursor)
		edits = s.fix(func(p lint.Diagnostic) bool { return covers(p, offset) })
	case "fix-listed":
		if index := number(place); index < len(s.problems) && s.problems[index].Rule == rule && s.problems[index].Fix != nil {
			edits = s.problems[index].Fix.Edits
		}
	case "fix-all":
		edits = s.fixAll()
	case "format":
		edits, reply.Notice = s.rewrite(s.doc.Format)
	case "upgrade":
		edits, reply.Notice = s.rewrite(s.doc.Upgrade)
	case "time", "add-schedule":
		edits = s.editSchedule(detail, request.Value)
	case "file":
		reply.File, reply.Notice = s.file()
	}
	for _, edit := range edits {
		reply.Edits = append(reply.Edits, Edit{s.span(edit.Span), edit.Text})
	}
}

func (s *Session) fix(wanted func(lint.Diagnostic) bool) []syntax.Edit {
	index := slices.IndexFunc(s.problems, func(p lint.Diagnostic) bool { return p.Fix != nil && wanted(p) })
	if index < 0 {
		return nil
	}
	return s.problems[index].Fix.Edits
}

func covers(problem lint.Diagnostic, offset int) bool {
	here := func(place lint.Place) bool { return place.Start <= offset && offset <= place.End }
	return here(problem.Place) || slices.ContainsFunc(problem.Repeats, here)
}

func (s *Session) fixAll() []syntax.Edit {
	if s.refusal != nil {
		return nil
	}
	fixed, _ := lint.FixAll(s.doc, s.lintOptions())
	return assist.Difference(s.text, fixed.Text)
}

func (s *Session) rewrite(format func() (string, error)) (edits []syntax.Edit, notice string) {
	if s.refusal != nil {
		return nil, api.Sentence(s.refusal.Error())
	}
	formatted, err := format()
	switch {
	case err != nil:
		return nil, "Not formatted. " + api.Sentence(err.Error())
	case formatted == s.text:
		return nil, "Already formatted."
	}
	return assist.Difference(s.text, formatted), ""
}

// editSchedule sets a field, such as "LATESTTIME:HOUR", of the chosen lane's schedule, or adds the schedule.
func (s *Session) editSchedule(field, value string) []syntax.Edit {
	if s.doc.Channel == nil {
		return nil
	}
	lanes, chosen := s.lanes()
	owner := lanes[chosen].Source
	name, unit, isField := strings.Cut(field, ":")
	switch element := owner.Child("SCHEDULE"); {
	case element == nil && !isField:
		return []syntax.Edit{assist.AddSchedule(s.doc.Tree, owner)}
	case element != nil && isField:
		return assist.SetTime(s.doc.Tree, element, name, unit, value)
	}
	return nil
}

// file keeps the declaration true: the text leaves as UTF-8, whatever it came in as.
func (s *Session) file() (file *File, notice string) {
	file = &File{Text: s.text, Address: s.address()}
	declared := s.doc.Tree.Declaration.Attr("ENCODING")
	if declared == nil || strings.EqualFold(declared.Value, "utf-8") {
		return file, ""
	}
	if ascii := s.positions.Units(len(s.text)) == len(s.text); ascii && !strings.Contains(declared.Value, "16") {
		return file, ""
	}
	file.Text = syntax.Apply(s.text, []syntax.Edit{s.doc.Tree.SetValue(declared, "UTF-8")})
	return file, "The text was written as UTF-8, and its declaration changed to say so."
}

func (s *Session) address() string {
	channel := s.doc.Channel
	if !s.doc.URL.IsZero() || channel == nil {
		return s.doc.URL.String()
	}
	if weburl.IsWeb(channel.Self) {
		return channel.Self
	}
	for node := range channel.All {
		if near, err := weburl.Parse(cmp.Or(node.Base, node.URL)); err == nil && near.IsWeb() {
			likely, _ := near.Resolve("channel.cdf")
			return likely.String()
		}
	}
	return ""
}
