package page

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/converter"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// droppedFile is a File that was dropped or picked, with its path inside what was dropped.
type droppedFile struct {
	js.Value
	path string
}

func (f droppedFile) read() ([]byte, error) {
	if f.Get("size").Float() > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", f.path, maxFileBytes>>20)
	}
	buffer, err := ui.Await(f.Call("arrayBuffer"))
	if err != nil {
		return nil, fmt.Errorf("%s could not be read: %w", f.path, err)
	}
	return ui.GoBytes(buffer), nil
}

// intent is what the user meant by giving files.
type intent int

const (
	asLogos intent = iota
	asChannel
	// asSite is the folder that the text in the editor will be published in.
	asSite
	// asEither is a drop: a folder with images and no CDF is taken to be logos.
	asEither
)

func (p *page) bindFiles() {
	for id, meant := range map[string]intent{
		"pick-file": asChannel, "pick-folder": asChannel, "pick-logos": asLogos, "pick-logo-folder": asLogos, "pick-site": asSite,
	} {
		input := ui.ByID(id)
		ui.On(input.Value, "change", func(ui.Event) {
			go p.receive(p.host.Call("filesOf", input.Value), meant)
			input.Set("value", "")
		})
	}
	// Capturing keeps a dropped file from the editor, which would read it as UTF-8 and insert it.
	onFileDrag := func(name string, handle func(transfer js.Value)) {
		ui.Body().Call("addEventListener", name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			if transfer := args[0].Get("dataTransfer"); transfer.Get("types").Call("includes", "Files").Bool() {
				args[0].Call("preventDefault")
				args[0].Call("stopPropagation")
				ui.Show("drop-hint", name == "dragover")
				handle(transfer)
			}
			return nil
		}), true)
	}
	onFileDrag("dragover", func(js.Value) {})
	onFileDrag("dragleave", func(js.Value) {})
	onFileDrag("drop", func(transfer js.Value) { go p.receive(p.host.Call("filesOf", transfer), asEither) })
}

func (p *page) receive(listing js.Value, meant intent) {
	list, err := ui.Await(listing)
	if err != nil {
		p.host.report(err)
		return
	}
	var images, others []droppedFile
	for i := range list.Length() {
		file := droppedFile{list.Index(i).Get("file"), list.Index(i).Get("path").String()}
		if hasExtension(file.path, ".gif", ".jpg", ".jpeg", ".png", ".ico", ".bmp", ".webp", ".svg") {
			images = append(images, file)
		} else {
			others = append(others, file)
		}
	}
	slices.SortFunc(others, func(a, b droppedFile) int { return shallower(a.path, b.path) })
	channel := slices.IndexFunc(others, func(file droppedFile) bool { return hasExtension(file.path, ".cdf") })
	p.images.add(images)
	pages := slices.ContainsFunc(others, func(file droppedFile) bool { return hasExtension(file.path, ".html", ".htm") })
	folder := newSiteFolder(slices.Concat(others, images))
	switch {
	case meant == asSite, meant == asEither && channel < 0 && pages && folder != nil && p.tab == "crawl":
		p.useFolder(folder)
	case meant == asLogos && len(images) == 0:
		p.host.report(errors.New("there is no image among those files"))
	case meant == asLogos, len(images) > 0 && (len(others) == 0 || meant == asEither && channel < 0):
		ui.ByID("open-dialog").Call("close")
		if pages {
			p.useFolder(folder)
		}
		p.host.notify(fmt.Sprintf("Images added: %d. They stand in for logos of the same name until this page is closed.", len(images)))
	case channel >= 0 || len(others) == 1 && !strings.Contains(others[0].path, "/"):
		p.opening(func() (channelText, error) { return openFile(others[max(channel, 0)], folder) })
	default:
		p.opening(func() (channelText, error) { return openFolder(others, folder) })
	}
}

func openFile(file droppedFile, folder *siteFolder) (channelText, error) {
	body, err := file.read()
	if err != nil {
		return channelText{}, err
	}
	channel, err := readChannel(converter.File{Body: body}, ui.Value("encoding"), nil)
	channel.name, channel.keep, channel.folder = cdfName(file.path), true, folder
	return channel, err
}

// openFolder makes a channel of a folder's pages.
func openFolder(pages []droppedFile, folder *siteFolder) (channelText, error) {
	var files []converter.File
	total := 0
	for _, file := range pages {
		if !hasExtension(file.path, ".html", ".htm") {
			continue
		}
		body, err := file.read()
		if total += len(body); err != nil || total > maxFileBytes {
			return channelText{}, cmp.Or(err, fmt.Errorf("the folder's pages are larger than the limit of %d MiB", maxFileBytes>>20))
		}
		// Paths begin with the folder's own name, which is no part of the site.
		files = append(files, converter.File{URL: file.path[strings.IndexByte(file.path, '/')+1:], Body: body})
	}
	imported, err := converter.ImportFolder(files, "")
	channel := importedText(imported)
	channel.folder = folder
	return channel, err
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// cdfName is the name under which a channel that came from this URL or file is saved.
func cdfName(origin string) string {
	origin, _, _ = strings.Cut(origin, "?")
	if name := path.Base(origin); hasExtension(name, ".cdf") {
		return name
	}
	return "channel.cdf"
}
