package panels

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// NoChannel stands in for the bar when the text holds no channel.
func NoChannel(doc *cdfcore.Document) *ui.Node {
	if strings.TrimSpace(doc.Text) == "" {
		return ui.El("p desktop-message", ui.Text("Your channel will appear here as you type."),
			ui.Button("", "Begin with the starter", "open-sample", "starter.cdf"))
	}
	convertible := len(doc.Tree.Top) > 0 && len(doc.Tree.Top[0].Children) > 0 || strings.HasPrefix(doc.Text, "{")
	return ui.El("p desktop-message", ui.Text(api.Sentence(doc.Usable().Error())),
		ui.If(convertible, ui.Button("", "Make a channel from it", "import-text", "")))
}

// Trial is a copy of the channel. The zero value is none.
type Trial struct {
	// Root is the path that it is shown under, and Address where the crawl took the file to be.
	Root    string
	Address weburl.URL
}

// Desktop draws a browser window with the channel pane, and the desktop bar beside it. Given a
// trial, the window shows the selected row's page from it.
func Desktop(channel bar.Channel, state *bar.State, trial Trial) []*ui.Node {
	channels := []bar.Channel{channel}
	selected := state.Selected(channels)
	if selected == nil {
		selected = channel.Root
	}
	title := ui.El("div window-title")
	if icon := channel.Root.Logo(cdfcore.LogoIcon); icon != "" {
		title.Add(channel.Picture(icon).Image(cdfcore.LogoIcon.Size()))
	}
	title.Add(ui.Text("Channels"))
	return []*ui.Node{
		ui.El("div window", title,
			ui.El("div window-body", bar.Pane(channels, state), cmp.Or(trial.page(selected), rowDetails(selected)))),
		ui.El("div desktop-bar", bar.Buttons(channels)),
	}
}

func (t Trial) page(node *cdfcore.Node) *ui.Node {
	if t.Root == "" || node.URL == "" {
		return nil
	}
	url, _ := t.Address.Resolve(node.URL)
	if !url.IsWeb() {
		return nil
	}
	// A new frame for each page keeps them out of the tab's history.
	path := t.Root + strings.Replace(url.WithoutUserinfo().String(), "://", "/", 1)
	return ui.El("iframe window-copy").Attr("data-key", path).Attr("title", "Copy of "+nameOf(node)).Attr("src", path)
}

func rowDetails(node *cdfcore.Node) *ui.Node {
	details := facts{ui.El("dl")}.link("Opens", node.URL).text("Offline", copied(node))
	if !node.LastMod.IsZero() {
		details.text("Changed", node.LastMod.Format("2 Jan 2006, 15:04")+" GMT")
	}
	details.text("Hidden", when(!node.Listed(), "its USAGE keeps it out of the pane"))
	return ui.El("div window-page", ui.Say("h3", nameOf(node)), ui.Say("p", node.Abstract), details.Node).Attr("tabindex", "0")
}

// DesktopNode is the item that makes the file an Active Desktop item, or nil.
func DesktopNode(root *cdfcore.Node) *cdfcore.Node {
	for _, child := range root.Children {
		if child.Desktop != nil {
			return child
		}
	}
	return nil
}

// DesktopItem draws a desktop item at its size. A page is loaded only once its URL is the framed one.
func DesktopItem(node *cdfcore.Node, picture func(url string) bar.Picture, framed string) *ui.Node {
	item := node.Desktop
	size := fmt.Sprintf("%d×%d", item.Width, item.Height)
	if item.Width <= 0 || item.Height <= 0 {
		return ui.Say("p desktop-message", "This desktop item needs a WIDTH and a HEIGHT.")
	}
	content := ui.Say("span", size)
	switch {
	case item.OpenAs == "Image":
		if image := picture(node.URL); image.State == bar.Loaded {
			content = image.Image(item.Width, item.Height).Attr("alt", nameOf(node))
		} else if image.State == bar.Missing {
			content = ui.Say("span", size+": image missing")
		}
	case !weburl.IsWeb(node.URL):
	case node.URL == framed:
		content = ui.El("iframe").Attr("sandbox", "").Attr("referrerpolicy", "no-referrer").
			Attr("title", nameOf(node)).Attr("src", node.URL)
	default:
		content = ui.El("span", ui.Button("small", "Show the page", "frame", node.URL))
	}
	frame := ui.El("div desktop-item", content).Attr("style", fmt.Sprintf("width:%dpx;height:%dpx", item.Width, item.Height))
	return ui.El("div desktop-stage", frame, ui.Say("p desktop-message", "An Active Desktop item, at its size of "+size+".")).
		Attr("tabindex", "0")
}

// Gleam is the field for the date after which changes gleam.
func Gleam(since time.Time) *ui.Node {
	field := ui.El("input").Attr("id", "since").Attr("type", "date").Attr("data-action", "since").
		Attr("value", since.Format(time.DateOnly))
	return ui.El("label field inline", ui.Text("Gleam on changes since"), field)
}

// Logos says how each of the root's three logos stands.
func Logos(channel bar.Channel) (badges []*ui.Node) {
	for _, style := range []cdfcore.LogoStyle{cdfcore.LogoImage, cdfcore.LogoWide, cdfcore.LogoIcon} {
		url := channel.Root.Logo(style)
		status, tone := "not given", ""
		if url != "" {
			switch picture := channel.Picture(url); {
			case picture.Fault(style) != "":
				status, tone = picture.Fault(style), " warning"
			case picture.State == bar.Loaded:
				status, tone = fmt.Sprintf("%d×%d", picture.Width, picture.Height), " good"
			default:
				status = "not loaded"
			}
		}
		badges = append(badges, ui.Say("span badge"+tone, string(style)+" "+status).Attr("title", url))
	}
	return badges
}
