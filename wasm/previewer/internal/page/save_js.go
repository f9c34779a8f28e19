package page

import (
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/converter"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

func (p *page) download() error {
	file, err := p.host.file()
	if err != nil {
		return err
	}
	current := p.host.source()
	if current.CRLF {
		file.Text = strings.ReplaceAll(file.Text, "\n", "\r\n")
	}
	ui.Download(current.Name, cdfcore.MediaType, []byte(file.Text))
	return nil
}

func (p *page) export(format string) error {
	file, err := p.host.file()
	if err != nil {
		return err
	}
	downloads, err := converter.Export(file.Text, file.Address, format)
	for _, download := range downloads {
		ui.Download(download.Name, download.ContentType, []byte(download.Text))
	}
	return err
}

func (p *page) share() error {
	promised := p.host.Call("shareLink")
	if ui.CopyLater(promised) == nil {
		p.host.notify("Link copied. It holds the whole text, so no server sees it.")
		return nil
	}
	link, err := ui.Await(promised)
	if err == nil {
		ui.ByID("share-link").Set("value", link)
		ui.ByID("share-dialog").Call("showModal")
		ui.ByID("share-link").Call("select")
	}
	return err
}

func (p *page) copy(text string) error {
	if err := ui.Copy(text); err != nil {
		return fmt.Errorf("not copied: %w", err)
	}
	p.host.notify("Copied.")
	return nil
}
