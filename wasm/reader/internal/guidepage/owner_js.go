package guidepage

import (
	"math"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// The panels that unfold in a channel's card. Each is also the action that unfolds it.
const (
	panelSettings = "settings"
	panelHits     = "hits"
)

const megabyte = 1e6

func (p *page) ownerTools() *ui.Node {
	if !p.about.Owner {
		return nil
	}
	address := ui.El("input spacer").Attr("id", "address").Attr("inputmode", "url").Flag("required", true).
		Attr("aria-label", "Address of a channel, feed or site").Attr("placeholder", "https://example.org/channel.cdf")
	form := ui.El("form card stack", ui.Say("h2", "Add a channel, feed or site"),
		ui.El("div row", address, ui.Say("button button primary", "Add").Attr("type", "submit").Flag("disabled", p.adding.busy)),
		ui.El("div row options", parts.Checkbox("Needs a login", "with-login", p.adding.withLogin),
			ui.If(!p.adding.withLogin, parts.Checkbox("Public", "public", p.adding.public))),
		ui.If(p.adding.withLogin, parts.LoginFields("", "")), parts.Problem(p.adding.problem),
	).Action("add", "").Attr("data-key", strconv.Itoa(p.adding.added))

	usage := ui.El("section card stack", ui.Say("h2", "This instance, on the "+p.about.Plan+" plan"))
	if used := p.list.Usage; used != nil {
		usage.Add(allowance("Storage: "+parts.Size(used.StorageBytes), used.StorageBytes, used.MaxStorageBytes, parts.Size),
			allowance("Writes today: "+parts.Number(used.WritesToday), used.WritesToday, used.MaxDailyWrites, parts.Number))
	}
	return ui.El("div owner-tools", form, usage)
}

func allowance(caption string, used, limit int, words func(int) string) *ui.Node {
	if limit <= 0 {
		return ui.Say("p muted small", caption)
	}
	return parts.Progress(caption+" of "+words(limit), used, limit)
}

func badges(status api.Status) *ui.Node {
	state := ui.Say("span badge good", "Ready")
	switch {
	case status.Waiting != "":
		state = ui.Say("span badge warning", "Waiting")
	case status.State == api.Crawling:
		state = ui.Say("span badge note", "Crawling")
	case status.State == api.Failed:
		state = ui.Say("span badge error", "Failed")
	}
	visibility := "Private"
	if status.Public {
		visibility = "Public"
	}
	return ui.El("p row badges", ui.Say("span badge", visibility), state)
}

func (p *page) administration(status api.Status) []*ui.Node {
	when := func(at *time.Time, otherwise string) string {
		if at == nil {
			return otherwise
		}
		return parts.When(*at, time.Now())
	}
	facts := parts.NewFacts().Say("Updates", status.Schedule).
		Say("Last checked", when(status.LastChecked, "Not yet")).Say("Next update", when(status.NextUpdate, "None planned"))
	if status.Snapshot != "" {
		facts.Say("Copy", parts.CopySize(status.Bytes, status.Entries)).Say("Storage", parts.Size(status.StorageBytes))
	}
	notices := ui.El("div stack slot", parts.CrawlProgress(status), parts.Notice("warning", status.LastError),
		ui.If(status.NeedsLogin, parts.Notice("note", "this channel wants a login: give one under Settings")),
		ui.If(status.MovedTo != "", parts.Notice("note", "the channel says that it has moved to "+status.MovedTo)),
		parts.Problem(p.problems[status.ID]))

	unfolds := func(label, panel string) *ui.Node {
		return ui.Button("button", label, panel, status.ID).Attr("aria-expanded", strconv.FormatBool(p.open == status.ID && p.panel == panel))
	}
	actions := ui.El("div row",
		ui.Button("button", "Refresh", "refresh", status.ID), unfolds("Settings", panelSettings), unfolds("Page views", panelHits),
		ui.Say("a button", "Subscribe").Attr("href", button.SubscribePage(status.URL)),
		ui.Button("button danger", "Remove", "remove", status.ID), ui.El("span spacer"),
		ui.If(status.Snapshot != "", parts.Exports(status.ID)))

	var panel *ui.Node
	switch {
	case p.open != status.ID:
	case p.panel == panelSettings:
		panel = p.settings(status)
	default:
		panel = p.hitsPanel(status)
	}
	return []*ui.Node{facts.Node, notices, actions, panel}
}

func (p *page) settings(status api.Status) *ui.Node {
	number := func(label, id, value, step, otherwise string) *ui.Node {
		return parts.Field(label, parts.Input(id, "number", value).Attr("min", "0").Attr("step", step).Attr("placeholder", otherwise))
	}
	overrides, level := status.Overrides, ""
	if overrides.Level != nil {
		level = strconv.Itoa(*overrides.Level)
	}
	return ui.El("form stack panel",
		ui.El("div fields",
			number("Minutes between updates", "interval", unlessZero(overrides.IntervalMinutes), "any", "As the channel says"),
			number("Link depth", "level", level, "1", "As the channel says"),
			number("Largest size, in MB", "megabytes", unlessZero(float64(overrides.MaxBytes)/megabyte), "any", "The instance's limit"),
			parts.Field("Time zone", parts.Input("zone", "text", status.TimeZone).Flag("required", true))),
		ui.If(!status.Public, parts.LoginFields("", "")),
		ui.If(!status.Public, ui.Say("p muted small", "Leave the login empty to keep the one that is stored.")),
		p.mailChoice(),
		ui.El("div row", ui.Say("button button primary", "Save").Attr("type", "submit"),
			ui.Button("button", "Fetch everything again", "force", status.ID)),
	).Action("adjust", status.ID)
}

func unlessZero(value float64) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// chosenSettings reads the form. An empty number removes its override.
func chosenSettings(status api.Status) map[string]any {
	settings := map[string]any{"timeZone": ui.Value("zone"), "intervalMinutes": nil, "level": nil, "maxBytes": nil}
	if minutes, err := strconv.ParseFloat(ui.Value("interval"), 64); err == nil {
		settings["intervalMinutes"] = minutes
	}
	if level, err := strconv.ParseFloat(ui.Value("level"), 64); err == nil {
		settings["level"] = level
	}
	if megabytes, err := strconv.ParseFloat(ui.Value("megabytes"), 64); err == nil {
		settings["maxBytes"] = math.Round(megabytes * megabyte)
	}
	if !status.Public && ui.Value("username")+ui.Value("password") != "" {
		settings["username"], settings["password"] = ui.Value("username"), ui.Value("password")
	}
	return settings
}
