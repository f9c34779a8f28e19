package panels

import (
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Publish offers the subscribe button's snippets, and the exports. Sample says that the channel's
// address is that of a sample.
func Publish(options button.Options, sample bool) []*ui.Node {
	styles := ui.El("div styles").Attr("role", "group").Attr("aria-label", "Style")
	for _, style := range button.Styles {
		choice := toggle("", style.Name, "button-style", style.ID, style == options.Style)
		choice.Children = []*ui.Node{art(style, ""), ui.Text(style.Name)}
		styles.Add(choice)
	}
	instance := ui.El("input").Attr("type", "url").Attr("data-action", "instance").Attr("value", options.Instance)
	subscribe := card("Subscribe button",
		ui.Say("p muted", "A plain link around an image. It works on any static site, with scripts off."),
		styles, ui.El("label field", ui.Text("The Channelbar instance that it leads to"), instance))
	if made, err := button.Snippet(options); sample {
		subscribe.Add(ui.Say("p notice note", "This file still has a sample's address, so a button would subscribe to the sample. "+
			"Put your own in “Published at”, above the source."))
	} else if err != nil {
		subscribe.Add(ui.Say("p notice note", api.Sentence(err.Error())+when(options.Channel == "", " Fill in “Published at”, above the source.")))
	} else {
		trial := ui.Link(made.Link, "").Add(art(options.Style, options.Style.Alt))
		subscribe.Add(ui.El("div row", ui.Say("span muted small", "Try it"), trial),
			snippet("The button, for your page", made.HTML),
			snippet("For the page's head, so that programs find the channel", made.Discovery),
			snippet("Optional: turns every link to a CDF into this button", made.Script))
	}
	return []*ui.Node{
		subscribe,
		card("Export",
			ui.Say("p muted", "Serve the channel file itself as "+cdfcore.MediaType+". These are the same channel in other formats."),
			ui.El("div row", ui.Button("", "Atom feed", "export", "atom"), ui.Button("", "OPML outline", "export", "opml"),
				ui.Button("", "CDF for Internet Explorer 4", "export", "cdf"), ui.Button("", "Netcaster pages", "export", "netcaster"))),
	}
}

func art(style button.Style, alt string) *ui.Node {
	return ui.El("img").Attr("src", style.Image()).Attr("alt", alt).
		Attr("width", strconv.Itoa(style.Width)).Attr("height", strconv.Itoa(style.Height))
}

func snippet(label, html string) *ui.Node {
	return ui.El("div snippet", ui.Say("h3", label),
		ui.Button("small", "Copy", "copy", html).Attr("aria-label", "Copy: "+label), ui.Say("pre", html))
}
