package session

import (
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/previewer/internal/panels"
)

// draw encodes the panels that are in view and differ from what the page has.
func (s *Session) draw() (changed []byte) {
	slot := func(id string, content ...*ui.Node) {
		start := len(changed)
		changed = ui.Append(changed, (&ui.Node{Tag: id}).Add(content...))
		if s.drawn[id] == string(changed[start:]) {
			changed = changed[:start]
		} else {
			s.drawn[id] = string(changed[start:])
		}
	}
	if s.checked {
		s.drawProblems(slot)
	}
	switch channel := s.doc.Channel; {
	case s.tab == "crawl":
	case channel == nil && s.tab == "preview":
		slot("desktop", s.noChannel())
		slot("gleam")
		slot("logos")
		slot("schedule", ui.Say("p muted", "There is no channel to schedule."))
	case channel == nil:
		slot(s.tab, ui.Say("p card muted", "There is no channel in the editor."))
	case s.tab == "contents":
		slot("contents", panels.Contents(channel, s.shown)...)
	case s.tab == "publish":
		s.button.Channel, s.button.Title = s.doc.URL.String(), channel.Title
		slot("publish", panels.Publish(s.button, s.samples != "" && strings.HasPrefix(s.button.Channel, s.samples))...)
	default:
		s.drawPreview(slot)
	}
	return changed
}

func (s *Session) drawProblems(slot func(id string, content ...*ui.Node)) {
	if s.refusal != nil {
		slot("tally", ui.Say("span badge error", "Not read"))
	} else {
		slot("tally", panels.Tally(s.problems)...)
	}
	slot("problem-tools", panels.ProblemTools(s.problems, s.profile, s.doc.Draft)...)
	slot("problems", slices.Concat(s.notices(), panels.Problems(s.problems, s.shown))...)
}

func (s *Session) drawPreview(slot func(id string, content ...*ui.Node)) {
	channel, since := s.channel(), s.gleamSince()
	channel.Gleams = func(node *cdfcore.Node) bool { return changedSince(node, since) }
	if item := panels.DesktopNode(channel.Root); item != nil {
		slot("desktop", panels.DesktopItem(item, s.pictures.get, s.framed))
		slot("gleam")
		slot("logos")
	} else {
		slot("desktop", panels.Desktop(channel, &s.bar, s.trial)...)
		slot("gleam", panels.Gleam(since))
		slot("logos", panels.Logos(channel)...)
	}
	if !s.checked {
		return
	}
	lanes, chosen := s.lanes()
	slot("schedule", panels.Schedule{
		Lanes: lanes, Chosen: chosen, From: s.moment(), Week: s.week, Problems: s.problems, Shown: s.shown,
	}.Draw()...)
}

func (s *Session) notices() (notices []*ui.Node) {
	for _, err := range []error{s.refusal, s.badAddress} {
		if err != nil {
			notices = append(notices, ui.Say("p problem", api.Sentence(err.Error())))
		}
	}
	return notices
}

func (s *Session) noChannel() *ui.Node {
	if s.refusal != nil {
		return ui.Say("p desktop-message", api.Sentence(s.refusal.Error()))
	}
	return panels.NoChannel(s.doc)
}

func (s *Session) channel() bar.Channel {
	return bar.Channel{ID: channelID, Root: &s.doc.Channel.Node, Picture: s.pictures.get, MarkFaults: true}
}

// lanes are the root and the nodes that have their own schedule, with the index of the chosen one.
func (s *Session) lanes() (lanes []*cdfcore.Node, chosen int) {
	for node := range s.doc.Channel.All {
		if lanes == nil || node.Schedule != nil {
			lanes = append(lanes, node)
		}
	}
	return lanes, min(s.lane, len(lanes)-1)
}

// gleamSince is the chosen day or, until one is chosen, a week before the file's newest change.
func (s *Session) gleamSince() time.Time {
	if !s.since.IsZero() {
		return panels.Midnight(s.since, s.zone)
	}
	var newest time.Time
	for node := range s.doc.Channel.All {
		if node.LastMod.After(newest) {
			newest = node.LastMod
		}
	}
	if newest.IsZero() {
		newest = s.now()
	}
	return panels.Midnight(schedule.DateOf(newest.AddDate(0, 0, -7)), s.zone)
}

func changedSince(node *cdfcore.Node, since time.Time) bool {
	return !node.LastMod.Before(since) || slices.ContainsFunc(node.Children, func(child *cdfcore.Node) bool {
		return child.Listed() && changedSince(child, since)
	})
}
