package session

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/assist"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/bar"
)

func (s *Session) act(request Request, reply *Reply) {
	if s.changeSetting(request.Action, request.Value, reply) {
		s.choices = slices.DeleteFunc(s.choices, func(old Choice) bool { return old.Action == request.Action })
		s.choices = append(s.choices, Choice{request.Action, request.Value})
		reply.Choices = s.choices
	}
	switch request.Action {
	case "more":
		s.shown.More(request.Value)
	case "pictures":
		s.pictures.learn(request.Value)
	case "forget-pictures":
		s.pictures = pictures{}
	}
	s.assist(request.Action, request.Value, reply)
	s.edit(request, reply)
	if s.doc.Channel != nil {
		s.navigate(request.Action, request.Value, reply)
	}
}

// changeSetting reports whether the action is a Choice.
func (s *Session) changeSetting(action, value string, reply *Reply) bool {
	switch action {
	case "opened":
		s.fileView, s.since = newFileView(), schedule.Date{}
	case "tab":
		s.tab = value
	case "profile":
		s.profile = lint.Profile(value)
		s.check()
	case "date":
		s.date, _ = schedule.ParseDate(value)
		s.check()
	case "zone":
		reply.Notice = s.setZone(value)
		return reply.Notice == ""
	case "since":
		s.since, _ = schedule.ParseDate(value)
	case "stretch":
		s.week = value == "week"
	case "lane":
		s.lane = number(value)
	case "frame":
		s.framed = value
	case "samples":
		s.samples = value
	case "trial":
		root, address, _ := strings.Cut(value, " ")
		s.trial.Root = root
		s.trial.Address, _ = weburl.Parse(address)
	case "instance":
		s.button.Instance = value
	case "button-style":
		s.button.Style = button.Styles[max(0, slices.IndexFunc(button.Styles, func(style button.Style) bool { return style.ID == value }))]
	default:
		return false
	}
	return true
}

// setZone takes a zone's name, a space, and its file from the time zone database in base64.
func (s *Session) setZone(value string) (notice string) {
	name, encoded, _ := strings.Cut(value, " ")
	data, _ := base64.StdEncoding.DecodeString(encoded)
	zone, err := time.LoadLocationFromTZData(name, data)
	if err != nil {
		return "The rules of " + name + " could not be loaded, so times are still in " + s.zone.String() + "."
	}
	s.zone = zone
	return ""
}

// assist answers the editor's own questions.
func (s *Session) assist(action, value string, reply *Reply) {
	if s.refusal != nil {
		return
	}
	switch offset := s.positions.Bytes(number(value)); action {
	case "hover":
		if help, ok := assist.Hover(s.doc.Tree, offset); ok {
			reply.Help = &Help{s.span(help.Span), help.Title, help.Text, help.Detail}
		}
	case "complete", "suggest":
		completion := assist.Complete(s.doc.Tree, offset, s.now().In(s.zone))
		// Unasked, a list would get in the way of Enter between elements.
		betweenTags := strings.LastIndexByte(s.text[:offset], '>') >= strings.LastIndexByte(s.text[:offset], '<')
		if len(completion.Options) > 0 && (action == "complete" || !betweenTags || completion.Start < offset) {
			reply.Completion = &Completion{s.span(completion.Span), completion.Options}
		}
	}
}

// navigate selects the source of what the user chose in a panel.
func (s *Session) navigate(action, value string, reply *Reply) {
	if action == "show-node" {
		if nodes := slices.Collect(s.doc.Channel.All); number(value) < len(nodes) {
			reply.Select = s.selection(nodes[number(value)])
		}
	}
	if node, _ := s.bar.Act([]bar.Channel{s.channel()}, action, value); node != nil {
		reply.Select = s.selection(node)
	}
}

func (s *Session) selection(node *cdfcore.Node) *Selection {
	if node.Kind == cdfcore.KindChannel {
		return &Selection{Span: s.span(node.Source.StartTag())}
	}
	return &Selection{Span: s.span(node.Source.Span)}
}

// number reads an index or offset; anything else is 0.
func number(value string) int {
	n, _ := strconv.Atoi(value)
	return max(n, 0)
}
