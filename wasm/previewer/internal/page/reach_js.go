package page

import (
	"errors"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// checkReach says, on the Publish tab, when a visitor who pressed the button could not read the channel.
func (p *page) checkReach() {
	p.reachChecks++
	check := p.reachChecks
	p.draw("reach")
	time.Sleep(typingPause)
	field := ui.Find(ui.ByID("publish"), "[data-action=instance]")
	if check != p.reachChecks || p.tab != "publish" || field == nil || !p.images.web {
		return
	}
	channel, _ := weburl.Parse(ui.Value("address"))
	instance, _ := weburl.Parse(field.Get("value").String())
	if !channel.IsWeb() || !instance.IsWeb() || strings.HasPrefix(channel.String(), ui.PageURL("samples/")) {
		return
	}
	if obstacle := p.obstacle(channel, instance); obstacle != "" && check == p.reachChecks {
		p.draw("reach", ui.Say("p notice warning", obstacle))
	}
}

func (p *page) obstacle(channel, instance weburl.URL) string {
	const remedy = " The channel's site can send Access-Control-Allow-Origin: *, or have a reader of its own from channelbar publish."
	own := strings.HasPrefix(instance.String(), ui.PageURL("."))
	if own && p.instanceCarries(channel, true) {
		return ""
	}
	response, err := ui.Fetch(ui.Request{URL: channel.WithoutUserinfo().String(), MaxBytes: maxFileBytes, Anonymous: true})
	switch unreadable := errors.Is(err, ui.ErrUnreachable); {
	case unreadable && channel.Origin() == instance.Origin():
		return "" // A reader on the channel's own site needs no leave, and this page cannot tell more.
	case unreadable && own:
		return "Visitors could not read this channel: its address cannot be reached, or does not let other sites read it." + remedy
	case unreadable:
		return "This channel's address cannot be reached, or does not let other sites read it, " +
			"so the button works only if that instance carries its host." + remedy
	case err == nil:
		err = response.Err()
	}
	if err != nil {
		return "Visitors could not read this channel yet: at its address, " + err.Error() + "."
	}
	return ""
}
