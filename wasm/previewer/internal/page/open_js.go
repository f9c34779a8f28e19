package page

import (
	"cmp"
	"encoding/json"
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

// slowOpening is how long a dropped file may take before the dialog shows, where it can be cancelled.
const slowOpening = 300 * time.Millisecond

// opener reads a channel. With errUndecodable it gives a text all the same.
type opener func() (channelText, error)

// bindDialog makes closing it cancel what is being opened, and keeps an encoding that was named for
// one file from applying to the next.
func (p *page) bindDialog() {
	dialog := ui.ByID("open-dialog")
	ui.On(dialog.Value, "close", func(ui.Event) {
		if !dialog.HasAttribute("open") {
			p.reopen = nil
			ui.ByID("encoding").Set("value", "")
		}
	})
}

func (p *page) actOnOpening(action, value string) {
	switch action {
	case "show-open":
		p.openings++
		p.showDialog()
	case "open-url":
		p.opening(func() (channelText, error) { return p.openURL(ui.Value("open-url")) })
	case "open-sample":
		p.opening(func() (channelText, error) { return openSample(value) })
	case "import-text":
		p.opening(p.importText)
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

// opening runs open and, unless the dialog has been closed or used again meanwhile, puts the channel
// in the editor or says what went wrong.
func (p *page) opening(open opener) {
	p.openings++
	p.reopen = nil
	dialog, attempt := ui.ByID("open-dialog"), p.openings
	p.draw("open-status", ui.Say("p notice", "Opening…"))
	shown := dialog.HasAttribute("open")
	slow := time.AfterFunc(slowOpening, func() {
		if !shown && attempt == p.openings {
			shown = true
			p.showDialog(ui.Say("p notice", "Opening…"))
		}
	})
	channel, err := open()
	slow.Stop()
	if attempt != p.openings || shown && !dialog.HasAttribute("open") {
		return
	}
	if err == nil || errors.Is(err, errUndecodable) {
		channel.keep = channel.keep && err == nil
		p.host.open(channel)
		p.useFolder(channel.folder)
	}
	if err == nil {
		dialog.Call("close")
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
	list, risk := ui.El("div draft-list"), p.host.Call("draftRisk").String()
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
	p.draw("drafts", ui.If(len(drafts) > 0, ui.Say("h3", "Your drafts, in this browser")), ui.If(len(drafts) > 0, list),
		ui.If(len(drafts) > 0 && risk != "", ui.Say("p muted small", risk)))
}

func openSample(name string) (channelText, error) {
	file, err := fetchFile(ui.PageURL("samples/" + name))
	return channelText{name: cdfName(name), url: file.URL, text: string(file.Body)}, err
}

func (p *page) openURL(typed string) (channelText, error) {
	if typed = strings.TrimSpace(typed); !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	address, err := weburl.Parse(typed)
	if err != nil || !address.IsWeb() {
		return channelText{}, errors.New("that is not an http or https address")
	}
	// Other sites seldom let a browser read them.
	if !strings.HasPrefix(address.String(), ui.PageURL("/")) && p.instanceCarries(address, false) {
		return openThroughInstance(address, ui.Value("encoding"))
	}
	file, err := fetchFile(address.WithoutUserinfo().String())
	if err != nil {
		return channelText{}, err
	}
	return readChannel(file, ui.Value("encoding"), fetchFile)
}

func openThroughInstance(address weburl.URL, encoding string) (channelText, error) {
	var preview struct {
		URL, Text, Format string
		Notes             []string
	}
	if err := ui.FetchJSON("POST", "api/preview?encoding="+url.QueryEscape(encoding), api.Subscribe{URL: address.String()}, &preview); err != nil {
		return channelText{}, err
	}
	if preview.Format != "cdf" {
		return importedText(converter.Imported{CDF: preview.Text, Format: preview.Format, Notes: preview.Notes}), nil
	}
	channel := channelText{name: cdfName(preview.URL), url: preview.URL, text: preview.Text}
	return channel, checkDecoded(preview.Text, nil, cmp.Or(encoding, "in the encoding that it declares"))
}

// instanceCarries reports whether this site has an instance that would fetch the address for the
// user or, if anonymous, for any visitor.
func (p *page) instanceCarries(address weburl.URL, anonymous bool) bool {
	if !p.worker {
		return false
	}
	var instance api.Instance
	answer, err := ui.Fetch(ui.Request{URL: "instance.json?url=" + url.QueryEscape(address.WithoutUserinfo().String()), Anonymous: anonymous})
	return err == nil && json.Unmarshal(answer.Body, &instance) == nil && instance.MaySubscribe != nil && *instance.MaySubscribe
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

// importText converts a feed or page that was pasted into the editor.
func (p *page) importText() (channelText, error) {
	file, err := p.host.file()
	if err != nil {
		return channelText{}, err
	}
	imported, err := converter.Import(converter.File{URL: p.host.source().URL, ContentType: "text/plain; charset=utf-8", Body: []byte(file.Text)}, nil)
	return importedText(imported), err
}
