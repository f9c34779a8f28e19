package guidepage

import (
	"errors"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// twin is the channel with the same address and the other visibility, if there is one.
func (c *channelPage) twin(status api.Status) *api.Status {
	return c.find(func(other api.Status) bool { return other.URL == status.URL && other.Public != status.Public })
}

func (c *channelPage) twinNotice(status api.Status) *ui.Node {
	twin := c.twin(status)
	if twin == nil {
		return nil
	}
	other := visibility(twin.Public)
	text := "This address also has a private channel, which keeps its own copy and history."
	if twin.Public {
		text = "This address also has a public channel, which anyone can read until it is removed."
	}
	return ui.El("div row notice note", ui.Say("p spacer", text),
		ui.Say("a button", "See the "+other+" one").Attr("href", parts.GuidePage(twin.ID)),
		ui.Button("button danger", "Remove the "+other+" one", "remove", twin.ID), parts.Problem(c.problems[twin.ID]))
}

func (c *channelPage) visibilitySection(status api.Status) *ui.Node {
	now, other := "Only you can read this channel.", visibility(!status.Public)
	if status.Public {
		now = "Anyone can read this channel, and it is listed in the guide."
	}
	section := ui.El("section stack", ui.Say("h2", "Who can read it"), ui.Say("p", now))
	moving := c.settings.moving
	if c.twin(status) != nil {
		return section
	} else if moving == nil {
		return section.Add(ui.El("p", ui.Button("button", "Make it "+other+"…", "ask-move", "")))
	}
	addresses := ui.El("ul addresses",
		ui.Say("li", "The copy: "+c.reader.Site+instance.CopyPath(c.id)),
		ui.Say("li", "Its status, exports and feeds: "+c.reader.Site+instance.ChannelPath(c.id)),
		ui.If(status.Public, ui.Say("li", "Its log of page views: "+c.reader.Site+instance.LogPath(c.id))))
	return section.Add(
		ui.Say("p", "A channel's id shows whether it is public, so this adds a "+other+" channel with the same settings and crawls it afresh. "+
			"Its history and page views start empty. You can then remove this one, and these addresses go with it:"),
		addresses,
		ui.If(moving.Withheld, parts.Notice("warning", "its login or unpublished source is not carried over")),
		ui.If(!status.Public, parts.Notice("warning", parts.QueryWarning(status.URL))),
		ui.El("div row", ui.Button("button primary", "Add the "+other+" channel", "move", ""), ui.Button("button", "Cancel", "stay", "")))
}

func (c *channelPage) askToMove() error {
	exported, err := c.reader.Instance.Export(false, c.id)
	if err == nil && len(exported.Channels) == 0 {
		err = errors.New("the channel has been removed")
	}
	if err == nil {
		c.settings.moving = &exported.Channels[0]
	}
	return err
}

func (c *channelPage) move(status api.Status) error {
	// The settings may have been saved since the question was asked.
	if err := c.askToMove(); err != nil {
		return err
	}
	moved := *c.settings.moving
	moved.Public, moved.ByVisitor = !status.Public, false
	if moved.History != nil {
		moved.History.Open = false
	}
	imported, err := c.reader.Instance.Import(api.Transfer{Version: api.TransferVersion, Channels: []api.TransferredChannel{moved}})
	if err != nil {
		return err
	}
	arrived := imported.Channels[0]
	if arrived.ID == "" {
		return errors.New(arrived.Detail)
	}
	c.settings.moving = nil
	c.page.load()
	goTo(parts.GuidePage(arrived.ID))
	return nil
}
