package page

import (
	"path"
	"slices"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// siteFolder is a dropped folder, which stands in for the site when the text is crawled.
type siteFolder struct {
	name string
	// files have their paths inside the folder.
	files []droppedFile
}

// newSiteFolder is nil unless the files are those of one folder.
func newSiteFolder(files []droppedFile) *siteFolder {
	var folder *siteFolder
	for _, file := range files {
		name, inside, nested := strings.Cut(file.path, "/")
		if !nested || folder != nil && folder.name != name {
			return nil
		}
		if folder == nil {
			folder = &siteFolder{name: name}
		}
		folder.files = append(folder.files, droppedFile{file.Value, inside})
	}
	return folder
}

// place gives the folder as crawler.FetchWith takes it. The channel file's place inside it, if it is
// there, says how far above that file's address the folder begins.
func (f *siteFolder) place(name string, address weburl.URL) js.Value {
	if f == nil {
		return js.Undefined()
	}
	files, homes := js.Global().Get("Map").New(), []string{}
	for _, file := range f.files {
		files.Call("set", file.path, file.Value)
		if path.Base(file.path) == name {
			homes = append(homes, file.path)
		}
	}
	depth := 0
	if len(homes) > 0 {
		depth = strings.Count(slices.MinFunc(homes, shallower), "/")
	}
	root, _ := address.Resolve("./" + strings.Repeat("../", depth))
	return js.ValueOf(map[string]any{"url": root.WithoutUserinfo().String(), "files": files})
}

// standInAddress is where the channel file is taken to be when the text gives no address.
func (f *siteFolder) standInAddress(name string) string {
	const site = "http://folder.example/"
	for _, file := range f.files {
		if path.Base(file.path) == name {
			return site + file.path
		}
	}
	return site + name
}

func (p *page) useFolder(folder *siteFolder) {
	p.crawl.folder, p.crawl.Folder = folder, ""
	if folder != nil {
		p.crawl.Folder = folder.name
	}
	p.drawCrawl()
}
