package page

import (
	"fmt"
	"strings"
	"syscall/js"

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
	ui.Download(cdfName(current.Name), cdfcore.MediaType, []byte(file.Text))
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
	link, err := ui.Await(p.host.Call("shareLink"))
	if err != nil {
		return err
	}
	if p.copy(link.String(), "Link copied. It holds the whole text, so no server sees it.") != nil {
		js.Global().Call("prompt", "Copy this link. It holds the whole text, so no server sees it.", link)
	}
	return nil
}

func (p *page) copy(text, notice string) error {
	if err := ui.Copy(text); err != nil {
		return fmt.Errorf("not copied: %w", err)
	}
	p.host.notify(notice)
	return nil
}
