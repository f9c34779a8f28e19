package page

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/converter"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// maxFileBytes leaves room for feeds and sitemaps, which may be larger than a CDF.
const maxFileBytes = 50 << 20

// bindDialog keeps an encoding that was named for one file from applying to the next.
func (p *page) bindDialog() {
	ui.On(ui.ByID("open-dialog").Value, "close", func(ui.Event) {
		p.reopen = nil
		ui.ByID("encoding").Set("value", "")
	})
}

func (p *page) actOnOpening(action, value string) {
	switch action {
	case "show-open":
		p.showDialog()
	case "open-url":
		p.opening(func() error { return p.openURL(ui.Value("open-url")) })
	case "open-sample":
		p.opening(func() error { return p.openSample(value) })
	case "import-text":
		p.host.report(p.importText())
	case "encoding":
		if p.reopen != nil {
			p.opening(p.reopen)
		}
	case "open-draft":
		ui.ByID("open-dialog").Call("close")
		p.host.Call("openDraft", value)
	case "remove-draft":
		if js.Global().Call("confirm", "Delete this draft? This cannot be undone.").Bool() {
			p.host.Call("removeDraft", value)
			p.drawDrafts()
		}
	}
}

func (p *page) showDialog(status ...*ui.Node) {
	p.draw("open-status", status...)
	p.drawDrafts()
	if dialog := ui.ByID("open-dialog"); !dialog.HasAttribute("open") {
		dialog.Call("showModal")
	}
}

// opening runs open, then closes the dialog or says in it what went wrong.
func (p *page) opening(open func() error) {
	p.draw("open-status", ui.Say("p notice", "Opening…"))
	p.reopen = nil
	err := open()
	if err == nil {
		ui.ByID("open-dialog").Call("close")
		return
	}
	p.showDialog(ui.Say("p notice error", api.Sentence(err.Error())))
	if errors.Is(err, errUndecodable) {
		p.reopen = open
		ui.ByID("encoding").Focus()
	}
}

func (p *page) drawDrafts() {
	var drafts []struct {
		ID, Name, Title string
		SavedAt         int64
		Open            bool
	}
	_ = decode(p.host.Call("drafts"), &drafts)
	list := ui.El("div draft-list")
	for _, draft := range drafts {
		title := cmp.Or(draft.Title, "Untitled")
		row := ui.El("div row draft", ui.Say("b", title),
			ui.Say("span muted small", draft.Name+", "+time.UnixMilli(draft.SavedAt).Format("2 Jan 15:04")), ui.El("span spacer"))
		if draft.Open {
			row.Add(ui.Say("span badge", "In the editor"))
		} else {
			row.Add(ui.Button("small", "Open", "open-draft", draft.ID).Attr("aria-label", "Open "+title),
				ui.Button("small quiet danger", "Delete", "remove-draft", draft.ID).Attr("aria-label", "Delete "+title))
		}
		list.Add(row)
	}
	p.draw("drafts", ui.If(len(drafts) > 0, ui.Say("h3", "Your drafts, in this browser")), ui.If(len(drafts) > 0, list))
}

func (p *page) openSample(name string) error {
	file, err := fetchFile(ui.PageURL("samples/" + name))
	if err == nil {
		p.host.open(cdfName(name), file.URL, string(file.Body), false, "")
	}
	return err
}

func (p *page) openURL(typed string) error {
	if typed = strings.TrimSpace(typed); !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	address, err := weburl.Parse(typed)
	if err != nil || !address.IsWeb() {
		return errors.New("that is not an http or https address")
	}
	if p.workerMayFetch(address) && ui.Value("encoding") == "" {
		var preview struct{ URL, Text string }
		if err := ui.FetchJSON("POST", "api/preview", map[string]string{"url": address.String()}, &preview); err != nil {
			return err
		}
		p.host.open(cdfName(preview.URL), preview.URL, preview.Text, false, "")
		return checkDecoded(preview.Text, nil, "in the encoding that it declares")
	}
	file, err := fetchFile(address.WithoutUserinfo().String())
	if err != nil {
		return err
	}
	return p.openBytes(file.URL, file, fetchFile)
}

// workerMayFetch is for addresses on other sites, which seldom let a browser read them.
func (p *page) workerMayFetch(address weburl.URL) bool {
	var instance api.Instance
	return p.worker && !strings.HasPrefix(address.String(), ui.PageURL("/")) &&
		ui.FetchJSON("GET", "instance.json?url="+url.QueryEscape(address.WithoutUserinfo().String()), nil, &instance) == nil &&
		instance.MaySubscribe != nil && *instance.MaySubscribe
}

func fetchFile(address string) (converter.File, error) {
	response, err := ui.Fetch(ui.Request{URL: address, MaxBytes: maxFileBytes})
	if err == nil {
		err = response.Err()
	}
	if err != nil {
		return converter.File{}, fmt.Errorf("%s could not be opened: %w", address, err)
	}
	return converter.File{URL: response.URL, ContentType: response.Header("Content-Type"), Body: response.Body}, nil
}

func (p *page) openBytes(origin string, file converter.File, fetch func(string) (converter.File, error)) error {
	channel, err := readChannel(file, ui.Value("encoding"), fetch)
	if err == nil || errors.Is(err, errUndecodable) {
		p.host.open(cdfName(origin), channel.url, channel.text, err == nil && fetch == nil, channel.remark)
	}
	return err
}

// importText converts a feed or page that was pasted into the editor.
func (p *page) importText() error {
	file, err := p.host.file()
	if err != nil {
		return err
	}
	imported, err := converter.Import(converter.File{URL: p.host.source().URL, ContentType: "text/plain; charset=utf-8", Body: []byte(file.Text)}, nil)
	if err == nil {
		channel := importedText(imported)
		p.host.open("channel.cdf", "", channel.text, true, channel.remark)
	}
	return err
}
