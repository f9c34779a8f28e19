package guidepage

import (
	"time"

	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// mailChoice is the part of the settings form that says what an update mails to the owner.
func (p *page) mailChoice() *ui.Node {
	modes := ui.El("select", parts.Option("off", "No mail"), parts.Option("changes", "A list of what changed"),
		parts.Option("page", "The channel's own mail page"))
	modes.Attr("id", "mail").Attr("value", p.mail.Mode).Flag("disabled", !p.mail.Configured)
	hint := "Mail is off until the instance has MAIL_FROM and MAIL_TO: see docs/logging-and-mail.md."
	if p.mail.Configured {
		hint = "It goes to " + p.mail.To + "."
	}
	if !p.mail.LastSent.IsZero() {
		hint += " The last was sent " + parts.When(p.mail.LastSent, time.Now()) + "."
	}
	return ui.El("div stack mail", parts.Field("After an update that changed something", modes),
		ui.Say("p muted small", hint), parts.Notice("warning", p.mail.LastError))
}

func (p *page) saveMail(id string) error {
	if mode := ui.Value("mail"); mode != p.mail.Mode {
		return p.reader.Instance.SetMail(id, mode)
	}
	return nil
}
