package bar

import (
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Loader loads images in the background and remembers the results.
type Loader struct {
	// OnChange is called when an image has loaded or failed: time to draw again.
	OnChange func()

	pictures map[string]Picture
}

// Picture says what is known of the image at src, and starts to load it if it is new.
func (l *Loader) Picture(src string) Picture {
	picture, seen := l.pictures[src]
	if !seen {
		if l.pictures == nil {
			l.pictures = map[string]Picture{}
		}
		l.pictures[src] = picture
		go func() {
			l.pictures[src] = Load(src)
			l.OnChange()
		}()
	}
	return picture
}

// Load loads and measures one image. It blocks, like ui.Await.
func Load(src string) Picture {
	image := js.Global().Get("Image").New()
	image.Set("referrerPolicy", "no-referrer")
	image.Set("src", src)
	if _, err := ui.Await(image.Call("decode")); err != nil {
		return Picture{State: Missing}
	}
	return Picture{Loaded, src, image.Get("naturalWidth").Int(), image.Get("naturalHeight").Int()}
}
