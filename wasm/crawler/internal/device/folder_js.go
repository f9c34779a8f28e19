package device

import (
	"net/url"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
)

// Folder is a site that has not been published, answered as a static host would answer it.
type Folder struct {
	url   weburl.URL
	files js.Value
}

// FolderOf reads what crawler.FetchWith was given. It is nil if that was nothing.
func FolderOf(value js.Value) *Folder {
	if !value.Truthy() {
		return nil
	}
	address, _ := weburl.Parse(value.Get("url").String())
	return &Folder{address, value.Get("files")}
}

// answers reports whether the URL is the folder's to answer. A robots.txt above it is, as the site may not exist yet.
func (f *Folder) answers(address string) bool {
	return f != nil && (strings.HasPrefix(address, f.url.String()) || address == f.url.Origin()+"/robots.txt" ||
		strings.HasSuffix(f.url.Hostname(), ".example") && strings.HasPrefix(address, f.url.Origin()+"/"))
}

// find gives a file, or the address of the folder that was asked for without its slash, or neither.
func (f *Folder) find(address string) (file js.Value, movedTo string) {
	address, _, _ = strings.Cut(address, "?")
	for _, spelling := range append([]string{address}, locate.Spellings(address)...) {
		path, inside := strings.CutPrefix(spelling, f.url.String())
		if plain, err := url.PathUnescape(path); err == nil && inside {
			file = f.files.Call("get", plain)
		}
		switch {
		case !file.Truthy():
		case strings.HasPrefix(spelling, address+"/"):
			return js.Undefined(), address + "/"
		default:
			return file, ""
		}
	}
	return js.Undefined(), ""
}
