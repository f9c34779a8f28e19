package guidepage

import (
	"cmp"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

const mebibyte = 1 << 20

// settings is the form for a channel's settings. Its controls are named as the fields of a PATCH are.
type settings struct {
	// form differs from stored by what the owner has typed.
	form, stored parts.Form
	mail         instance.Mail
	// saves counts the successes, each of which empties the login.
	saves   int
	saved   bool
	problem error
	// moving is set while the owner is asked whether to change the visibility.
	moving *api.TransferredChannel
}

func unlessZero(value float64) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (c *channelPage) loadSettings(status api.Status) error {
	mail, err := c.reader.Instance.Mail(c.id)
	if err != nil {
		return err
	}
	kept, err := c.reader.Instance.HistorySettings(c.id)
	if err != nil {
		return err
	}
	chosen := status.Overrides
	stored := parts.Form{
		"intervalMinutes": unlessZero(chosen.IntervalMinutes), "maxBytes": unlessZero(math.Round(float64(chosen.MaxBytes)/mebibyte*1e6) / 1e6),
		"timeZone": status.TimeZone, "as": chosen.As, "render": strings.TrimPrefix(chosen.Render, "auto"), "enclosures": strconv.FormatBool(chosen.Enclosures),
		"include": strings.Join(chosen.Include, "\n"), "exclude": strings.Join(chosen.Exclude, "\n"), "mail": mail.Mode,
		"days": strconv.Itoa(kept.Days), "weeks": strconv.Itoa(kept.Weeks), "open": strconv.FormatBool(kept.Open),
	}
	if kept.Months >= 0 {
		stored["months"] = strconv.Itoa(kept.Months)
	}
	if chosen.Level != nil {
		stored["level"] = strconv.Itoa(*chosen.Level)
	}
	s, form := &c.settings, maps.Clone(stored)
	maps.Copy(form, s.changed())
	s.form, s.stored, s.mail = form, stored, mail
	return nil
}

func (s *settings) changed() parts.Form {
	changed := maps.Clone(s.form)
	maps.DeleteFunc(changed, func(name, value string) bool { return value == s.stored[name] })
	return changed
}

// patch has only what was changed, so a new password leaves the user name alone. An empty number removes its override.
func (s *settings) patch() map[string]any {
	patch := map[string]any{}
	for name, text := range s.changed() {
		number, notANumber := strconv.ParseFloat(text, 64)
		switch name {
		case "intervalMinutes", "level", "maxBytes":
			if name == "maxBytes" {
				number = math.Round(number * mebibyte)
			}
			if patch[name] = number; notANumber != nil {
				patch[name] = nil
			}
		case "include", "exclude":
			patch[name] = s.form.Lines(name)
		case "enclosures":
			patch[name] = s.form.Checked(name)
		case "as", "render", "timeZone", "username", "password":
			patch[name] = text
		}
	}
	if s.form.Checked("forget-login") {
		patch["username"], patch["password"] = nil, nil
	}
	return patch
}

func (c *channelPage) actOnSettings(status api.Status, action, value string) error {
	s := &c.settings
	if _, taken := s.form.Take(action, value); taken {
		s.saved = false
		return nil
	}
	switch action {
	case "save":
		s.problem = c.save()
		s.saved = s.problem == nil
	case "ask-move":
		return c.askToMove()
	case "move":
		return c.move(status)
	case "stay":
		s.moving = nil
	}
	return nil
}

func historyOf(form parts.Form) api.HistorySettings {
	number := func(name string) int {
		value, _ := strconv.ParseFloat(cmp.Or(form[name], "-1"), 64)
		return int(value)
	}
	return api.HistorySettings{Days: number("days"), Weeks: number("weeks"), Months: number("months"), Open: form.Checked("open")}
}

// save sends the mail choice last, so that nothing is stored when the rest is refused.
func (c *channelPage) save() error {
	s := &c.settings
	sent := maps.Clone(s.form)
	if patch := s.patch(); len(patch) > 0 {
		if err := c.reader.Instance.Adjust(c.id, patch); err != nil {
			return err
		}
	}
	if kept := historyOf(sent); kept != historyOf(s.stored) {
		if err := c.reader.Instance.SetHistory(c.id, kept); err != nil {
			return err
		}
	}
	if sent["mail"] != s.stored["mail"] {
		if err := c.reader.Instance.SetMail(c.id, sent["mail"]); err != nil {
			return err
		}
	}
	s.stored = sent
	s.saves++
	c.follow(c.id)
	c.load()
	return nil
}

func (c *channelPage) settingsContent(status api.Status) *ui.Node {
	s, form := &c.settings, c.settings.form
	number := func(label, name, step, otherwise string) *ui.Node {
		return parts.Field(label, form.Input(name, "number").Attr("min", "0").Attr("step", step).Attr("placeholder", otherwise).
			Flag("required", otherwise == ""))
	}
	login := ui.El("div stack slot")
	if !status.Public {
		login.Add(form.Login().Attr("data-key", strconv.Itoa(s.saves)),
			ui.Say("p muted small", "A field of the login that is left empty keeps what is stored."), form.Checkbox("forget-login", "Forget the stored login"))
	}
	state := ""
	if s.saved {
		state = "Saved."
	} else if len(s.changed()) > 0 {
		state = "Not saved yet."
	}
	return ui.El("div stack sections",
		ui.El("form stack",
			ui.El("div fields",
				number("Minutes between updates", "intervalMinutes", "any", "As the channel says"),
				number("Link depth", "level", "1", "As the channel says"),
				number("Largest size, in MiB", "maxBytes", "any", "The instance's limit"),
				parts.Field("Time zone", form.Input("timeZone", "text").Flag("required", true))),
			form.Meaning("As was chosen when it was added", true), form.Scope(c.about), login,
			ui.El("div fields",
				number("Keep every update, for days", "days", "1", ""),
				number("Then one a week, for weeks", "weeks", "1", ""),
				number("Then one a month, for months", "months", "1", "For ever")),
			ui.If(status.Public, form.Checkbox("open", "Let visitors see the history")),
			s.mailChoice(),
			ui.El("div row", ui.Say("button button primary", "Save").Attr("type", "submit"), ui.Say("span muted", state).Attr("role", "status")),
			parts.Problem(s.problem),
		).Action("save", ""),
		c.visibilitySection(status),
		ui.El("section row", ui.Button("button", "Fetch everything again", "force", c.id), ui.El("span spacer"), ui.Button("button danger", "Remove", "remove", c.id)))
}

func (s *settings) mailChoice() *ui.Node {
	modes := ui.El("select", parts.Option("off", "No mail"),
		parts.Option("changes", "A list of what changed").Flag("disabled", !s.mail.Configured),
		parts.Option("page", "The channel's own mail page").Flag("disabled", !s.mail.Configured))
	hint := "Mail is off until the instance has MAIL_FROM and MAIL_TO: see docs/logging-and-mail.md."
	if s.mail.Configured {
		hint = "It goes to " + s.mail.To + "."
	}
	if !s.mail.LastSent.IsZero() {
		hint += " The last was sent " + parts.When(s.mail.LastSent, time.Now()) + "."
	}
	return ui.El("div stack mail", parts.Field("After an update that changed something", s.form.Bind("mail", modes)),
		ui.Say("p muted small", hint), parts.Notice("warning", s.mail.LastError))
}
