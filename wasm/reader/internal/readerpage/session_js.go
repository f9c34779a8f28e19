package readerpage

import (
	"errors"
	"fmt"

	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// checkSession also renews the owner's cookie.
func (p *page) checkSession() {
	about, err := p.reader.CheckSession()
	p.unreachable = errors.Is(err, instance.ErrUnreachable)
	opensFolder := about.Folder && !p.folder
	if err == nil {
		p.owner, p.folder = about.Owner, about.Folder
	} else if instance.HasStatus(err, 401) {
		p.report(err)
	}
	p.saved(p.reader.DropUnusedCopies())
	switch asked := currentRoute(); {
	case p.route != route{}:
	case p.channel(asked.channel) != nil:
		// The address names a channel that has just been unlocked.
		p.follow(asked)
	case opensFolder && len(p.channels) > 0:
		p.visit(route{channel: p.channels[0].URL})
	}
}

func (p *page) signOut() {
	err := p.reader.SignOut()
	if err != nil {
		err = fmt.Errorf("signing out did not finish: %w", err)
	} else {
		p.owner, p.message = false, message{"good", "you are signed out, and no private channel is left on this device"}
	}
	browser.TellSignedOut()
	p.saved(err)
}

func (p *page) lockNotice() *ui.Node {
	text := "your sign-in has ended, which locks " + words.Count(p.locked, "private channel") + " on this device. Nothing has been removed"
	return ui.If(p.locked > 0, ui.El("div message warning", parts.Notice("warning", text), ui.Say("a button small", "Sign in").Attr("href", "signin.html")))
}
