package panels

import (
	"cmp"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Crawl is the panel that makes a trial copy, in the browser or on the instance.
type Crawl struct {
	// Instance is whether the site has one, and Owner whether the viewer may have it crawl unpublished text.
	Instance, Owner bool
	// Folder names the dropped folder that stands in for the site.
	Folder string
	// Trials are the owner's trial copies on the instance.
	Trials []api.Status

	// Local says that the last crawl is the browser's.
	Local, Running bool
	Progress       api.Progress
	// NeedsLogin is set once the site has asked for a name and password.
	NeedsLogin bool
	// Waiting says why the crawl is paused; Failure, why all or part of it failed.
	Waiting, Failure string
	// Root is the path of the copy, or empty if this browser cannot show it.
	Root  string
	Shown Shown

	manifest   *manifest.Manifest
	rows       []manifest.Entry
	sortedBy   string
	descending bool
}

// Draw draws the button, the progress and what came of the crawl.
func (c *Crawl) Draw() []*ui.Node {
	form := ui.El("form row").Attr("data-action", "crawl")
	if c.NeedsLogin {
		form.Add(ui.El("label field inline", ui.Text("Name"), ui.El("input").Attr("id", "crawl-user").Attr("autocomplete", "off")),
			ui.El("label field inline", ui.Text("Password"), ui.El("input").Attr("id", "crawl-password").Attr("type", "password")))
	}
	form.Add(ui.Say("button button primary", "Crawl it").Attr("aria-disabled", strconv.FormatBool(c.Running)))
	switch {
	case c.Running:
		form.Add(ui.If(c.Local, ui.Button("", "Stop", "crawl-stop", "")))
	case c.Folder != "":
		form.Add(ui.Button("quiet", "Use the live site", "crawl-folder", ""))
	default:
		form.Add(ui.If(c.Instance, ui.Button("", "Crawl in this browser", "crawl", "here")),
			ui.Button("", "Choose the site's folder…", "pick", "pick-site"))
	}
	start := card("Crawl", ui.Say("p muted", c.about()), form)
	status := ui.El("div stack").Attr("role", "status")
	if c.Running {
		meter := ui.El("progress crawl-progress").Attr("aria-label", "Crawl")
		if c.Progress.Total > 0 {
			meter.Attr("max", strconv.Itoa(c.Progress.Total)).Attr("value", strconv.Itoa(c.Progress.Done))
		}
		done := words.Number(c.Progress.Done) + " of " + words.Count(c.Progress.Total, "URL") + ", " + words.Size(c.Progress.Bytes)
		status.Add(meter, ui.Say("p muted", cmp.Or(c.Waiting, done)))
	}
	status.Add(ui.If(c.Failure != "", ui.Say("p notice error", c.Failure)))
	cards := []*ui.Node{start.Add(status.Class("visually-hidden", len(status.Children) == 0))}
	if c.manifest != nil {
		cards = append(cards, c.summary(), c.deadLinks(), c.table())
	}
	return append(cards, c.trials())
}

func (c *Crawl) about() string {
	const inBrowser = "makes an offline copy from the text in the editor, which lasts until this page is closed."
	switch {
	case c.Folder != "":
		return "This browser " + inBrowser + " It takes the pages from the folder “" + c.Folder + "”."
	case c.Owner:
		return "The instance makes a private offline copy from the text in the editor, published or not."
	case c.Instance:
		return "If the instance carries the channel's host, it makes a public copy of the published file. Otherwise this browser " + inBrowser
	}
	return "This browser " + inBrowser + " It can read this site, any that allows CORS, or a folder that you have not published yet."
}

func (c *Crawl) trials() *ui.Node {
	if len(c.Trials) == 0 {
		return nil
	}
	list := card("Trial copies on the instance")
	for _, trial := range c.Trials {
		list.Add(ui.El("div row", ui.Say("b", cmp.Or(trial.Title, trial.URL)), ui.Say("span muted small", words.Size(trial.StorageBytes)),
			ui.El("span spacer"), ui.Button("small danger", "Delete the copy", "crawl-delete", trial.ID)))
	}
	return list
}
