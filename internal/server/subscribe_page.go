package server

import (
	"bytes"
	"maps"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const subscribePagePath = "/subscribe.html"

// serveSubscribePage puts the link to the channel file into the page, for browsers that run none of its scripts.
func serveSubscribePage(c *call) error {
	header, text, err := c.env.Site.Page(subscribePagePath)
	if err != nil {
		return err
	}
	if text == nil {
		return errNoRoute
	}
	maps.Copy(c.w.Header(), header)
	for _, name := range []string{"ETag", "Content-Length", "Content-Encoding"} {
		c.w.Header().Del(name)
	}
	channel, err := weburl.Parse(c.r.URL.Query().Get("url"))
	if err != nil || !channel.IsWeb() {
		_, err = c.w.Write(text)
		return err
	}
	root, err := html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return err
	}
	page := goquery.NewDocumentFromNode(root)
	page.Find("a#channel-file").SetAttr("href", channel.String())
	page.Find("#direct").RemoveAttr("hidden")
	page.Find("form.ask, p#no-link").Remove()
	return html.Render(c.w, root)
}
