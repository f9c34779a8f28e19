package guidepage

import (
	"errors"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// adding is the state of the owner's form.
type adding struct {
	form    parts.Form
	busy    bool
	problem error
	// added counts its successes, each of which empties it.
	added int
}

func (p *page) addForm() *ui.Node {
	form := p.adding.form
	address := form.Input("address", "text").Class("spacer", true).Attr("inputmode", "url").Flag("required", true).
		Attr("aria-label", "Address of a channel, feed or site").Attr("placeholder", "https://example.org/")
	withLogin := form.Checked("with-login")
	return ui.El("form card stack", ui.Say("h2", "Add a channel, feed or site"),
		ui.El("div row", address, ui.Say("button button primary", "Add").Attr("type", "submit").Flag("disabled", p.adding.busy)),
		ui.El("div row options", form.Checkbox("with-login", "Needs a login"), ui.If(!withLogin, form.Checkbox("public", "Public"))),
		ui.El("div slot", ui.If(withLogin, form.Login())),
		ui.El("details", ui.Say("summary", "Choose what is copied"), ui.El("div stack", form.Meaning(usualMeaning, true), form.Scope(p.about))),
		parts.Problem(p.adding.problem),
	).Action("add", "").Attr("data-key", strconv.Itoa(p.adding.added))
}

const usualMeaning = "Its channel or feed if it has one, or else the site"

func (p *page) add() {
	form := p.adding.form
	request := api.Subscribe{URL: parts.Typed(form["address"]), Public: form.Checked("public"), TimeZone: p.reader.Zone, Overrides: form.Overrides()}
	if form.Checked("with-login") {
		request.Username, request.Password, request.Public = form["username"], form["password"], false
	}
	if warning := parts.QueryWarning(request.URL); p.adding.busy || request.Public && warning != "" && !browser.Confirm(warning+" Publish it?") {
		return
	}
	p.adding.busy, p.adding.problem = true, nil
	p.draw()
	err := p.subscribe(request)
	if err == nil {
		p.adding, p.listing = adding{form: parts.Form{}, added: p.adding.added + 1}, listing{}
		p.load()
		return
	}
	p.adding.busy, p.adding.problem = false, err
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.NeedsLogin {
		form["with-login"] = "true"
	}
}

// subscribe looks at the address first, so that a mistake in it is refused and not kept as a failing channel.
func (p *page) subscribe(request api.Subscribe) error {
	carried, err := p.reader.Instance.Carrying(request.URL)
	if err != nil {
		return err
	}
	for _, status := range carried.Channels {
		if status.Public == request.Public {
			return errors.New("this instance carries that channel already, as " + parts.Title(status))
		}
	}
	if _, _, err := p.reader.Instance.Preview(request); err != nil {
		return err
	}
	_, err = p.reader.Instance.Subscribe(request)
	return err
}
