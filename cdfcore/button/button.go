// Package button writes the HTML that puts a subscribe button on a static site.
package button

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Style is one look of the button.
type Style struct {
	// ID names the style in button.js's data-style attribute, and names its image.
	ID   string
	Name string
	// Alt is the words on the image.
	Alt           string
	Width, Height int
}

// Image is the path of the style's art, relative to an instance.
func (s Style) Image() string { return "buttons/" + s.ID + ".svg" }

// Styles lists every style, the default first.
var Styles = []Style{
	{ID: "classic", Name: "Classic, 136×20", Alt: "Add Active Channel", Width: 136, Height: 20},
	{ID: "badge", Name: "Badge, 88×31", Alt: "Add channel", Width: 88, Height: 31},
	{ID: "modern", Name: "Modern, 132×36", Alt: "Subscribe", Width: 132, Height: 36},
	{ID: "desktop", Name: "Add to desktop, 136×20", Alt: "Add to desktop", Width: 136, Height: 20},
}

// Options says which button to make.
type Options struct {
	// Instance is the address of the Channelbar site that the button leads to.
	Instance string
	// Channel is the published address of the CDF, or of a feed or page.
	Channel string
	Title   string
	// Style is one of Styles; the zero Style means the first.
	Style Style
}

// Button is a subscribe button, in parts and as HTML.
type Button struct {
	// Link and Image are the addresses of the subscribe page and of the art.
	Link, Image string
	// HTML is the link around its image. It needs no script.
	HTML string
	// Discovery is the <link> for the page's head, by which programs find the channel.
	Discovery string
	// Script is the optional <script> that turns every link to a CDF into such a button.
	Script string
}

// Snippet makes a button. Its error says which address is missing or unusable.
func Snippet(options Options) (Button, error) {
	channel, err := weburl.Parse(options.Channel)
	if err != nil || !channel.IsWeb() {
		return Button{}, errors.New("a button needs the http or https address at which the channel is published")
	}
	instance, err := siteRoot(options.Instance)
	if err != nil {
		return Button{}, err
	}
	// A password in the address would be published with the button.
	address := channel.WithoutUserinfo().WithoutFragment().String()
	style := cmp.Or(options.Style, Styles[0])
	button := Button{Link: instance + SubscribePage(address), Image: instance + style.Image()}

	alt, title := style.Alt, ""
	if options.Title != "" {
		alt += ": " + options.Title
		title = ` title="` + html.EscapeString(options.Title) + `"`
	}
	button.HTML = fmt.Sprintf(`<a href="%s"><img src="%s" width="%d" height="%d" alt="%s"></a>`,
		html.EscapeString(button.Link), html.EscapeString(button.Image), style.Width, style.Height, html.EscapeString(alt))
	button.Discovery = fmt.Sprintf(`<link rel="alternate" type="application/x-cdf" href="%s"%s>`, html.EscapeString(address), title)
	button.Script = fmt.Sprintf(`<script src="%sbutton.js" data-style="%s" defer></script>`, html.EscapeString(instance), style.ID)
	return button, nil
}

// SubscribePage is the address, relative to an instance, of the page that subscribes to a channel.
func SubscribePage(channel string) string { return "subscribe.html?url=" + url.QueryEscape(channel) }

// siteRoot is the folder of an instance, with its slash, given that folder or a page in it.
func siteRoot(instance string) (string, error) {
	site, err := weburl.Parse(instance)
	if err != nil || !site.IsWeb() {
		return "", errors.New("a button needs the http or https address of the instance that it leads to")
	}
	path := site.Path()
	if strings.HasSuffix(path, ".html") {
		path = path[:strings.LastIndexByte(path, '/')]
	}
	return site.Origin() + strings.TrimSuffix(path, "/") + "/", nil
}
