// Package netcaster writes the pair of files by which Netscape's Netcaster could follow a channel.
// It did not understand CDF, but crawled one that was served as HTML and gave its URLs as anchors.
package netcaster

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/export/internal/xmlwrite"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// MediaType is what both files must be served as.
const MediaType = "text/html; charset=utf-8"

// Channel is the channel in the <A> form. It has no BASE, which Netcaster ignored, and no password.
func Channel(channel *cdfcore.Channel) []byte {
	return xmlwrite.Bytes(func(out io.Writer) error { return StreamChannel(out, channel) })
}

// StreamChannel is Channel for a file that need not be whole in memory.
func StreamChannel(out io.Writer, channel *cdfcore.Channel) error {
	crawlable := *channel
	crawlable.Node, crawlable.Self = *withoutBase(&channel.Node), ""
	if login := channel.Login; login != nil {
		crawlable.Login = &cdfcore.Login{Domain: login.Domain, Method: login.Method}
	}
	return cdfcore.WriteOptions{Anchors: true}.Stream(out, &crawlable)
}

// withoutBase also drops the URLs that would be scripts in a file that is read as HTML.
func withoutBase(old *cdfcore.Node) *cdfcore.Node {
	node := *old
	node.Base, node.URL, node.Children, node.Logos = "", digest.PublicURL(old.URL), nil, nil
	for _, logo := range old.Logos {
		if logo.URL = digest.PublicURL(logo.URL); logo.URL != "" {
			node.Logos = append(node.Logos, logo)
		}
	}
	for _, child := range old.Children {
		if child = withoutBase(child); child.URL != "" || child.Kind == cdfcore.KindChannel {
			node.Children = append(node.Children, child)
		}
	}
	return &node
}

// Page is the page that people subscribe to. It lists the channel's headlines, and holds the file
// that Channel writes, found at layerURL, in a hidden LAYER.
func Page(channel *cdfcore.Channel, layerURL string) []byte {
	return xmlwrite.Bytes(func(out io.Writer) error { return StreamPage(out, channel, layerURL) })
}

// StreamPage is Page for a page that need not be whole in memory.
func StreamPage(out io.Writer, channel *cdfcore.Channel, layerURL string) error {
	w := bufio.NewWriterSize(out, 32<<10)
	// write puts the texts, escaped, in the places of the markup's "%s".
	write := func(markup string, texts ...string) {
		for i, part := range strings.Split(markup, "%s") {
			if _, _ = w.WriteString(part); i < len(texts) {
				syntax.WriteEscaped(w, texts[i])
			}
		}
	}
	title := cmp.Or(channel.Title, "Untitled channel")
	write(`<HTML>
<HEAD>
<META HTTP-EQUIV="Content-Type" CONTENT="%s">
<TITLE>%s</TITLE>
</HEAD>
<BODY>
<LAYER SRC="%s" VISIBILITY=HIDDEN></LAYER>
<H1>%s</H1>
<P>%s</P>
<UL>
`, MediaType, title, layerURL, title, channel.Abstract)
	items, _ := digest.Items("", channel, nil)
	for _, item := range items {
		write("<LI><A HREF=\"%s\">%s</A>\n", item.URL, item.Title)
	}
	write("</UL>\n</BODY>\n</HTML>\n")
	return w.Flush()
}
