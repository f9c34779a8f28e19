package bar

import (
	"fmt"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// PictureState is how far the loading of an image has come.
type PictureState int

// The states of a Picture.
const (
	Unknown PictureState = iota
	Loaded
	Missing
)

// Picture is what is known of an image. The bar shows only those that have loaded.
type Picture struct {
	State         PictureState
	Src           string
	Width, Height int
}

// Fault says what is wrong with the picture as a logo of that style, or is empty.
func (p Picture) Fault(style cdfcore.LogoStyle) string {
	width, height := style.Size()
	switch {
	case p.State == Missing:
		return "could not be loaded"
	case p.State == Loaded && width > 0 && (p.Width != width || p.Height != height):
		return fmt.Sprintf("is %d×%d, should be %d×%d", p.Width, p.Height, width, height)
	}
	return ""
}

// Image draws the picture at the given size, or is nil unless it has loaded.
func (p Picture) Image(width, height int) *ui.Node {
	if p.State != Loaded {
		return nil
	}
	return ui.El("img bar-logo").Attr("alt", "").Attr("referrerpolicy", "no-referrer").Attr("src", p.Src).
		Attr("width", strconv.Itoa(width)).Attr("height", strconv.Itoa(height))
}

type logo struct {
	Picture
	style cdfcore.LogoStyle
}

func (c Channel) logo(node *cdfcore.Node, style cdfcore.LogoStyle) logo {
	url := node.Logo(style)
	if url == "" || c.Picture == nil {
		return logo{style: style}
	}
	return logo{c.Picture(url), style}
}

func (l logo) image() *ui.Node { return l.Image(l.style.Size()) }
