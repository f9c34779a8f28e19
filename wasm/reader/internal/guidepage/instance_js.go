package guidepage

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

const importInput = "import-file"

// transfer is the state of Export and Import.
type transfer struct {
	withSecrets, busy bool
	imported          *api.Imported
	problem           error
}

func (p *page) instanceCard() *ui.Node {
	card, used := ui.El("section card stack"), p.list.Usage
	onPlan := slices.Contains([]string{"free", "paid"}, p.about.Plan)
	switch {
	case used == nil:
	case onPlan:
		card.Add(ui.Say("h2", "This instance, on the "+p.about.Plan+" plan"),
			parts.Progress("Storage: "+words.Size(used.StorageBytes)+" of "+words.Size(used.MaxStorageBytes), used.StorageBytes, used.MaxStorageBytes),
			parts.Progress("Writes today: "+words.Number(used.WritesToday)+" of "+words.Number(used.MaxDailyWrites), used.WritesToday, used.MaxDailyWrites))
	default:
		card.Add(ui.Say("h2", "This instance"), ui.Say("p muted small", words.Size(used.StorageBytes)+" stored for "+words.Count(len(p.list.Channels), "channel")))
	}
	return card.Add(
		ui.El("div row", ui.Button("button", "Import", "choose-import", "").Flag("disabled", p.transfer.busy), ui.Button("button", "Export", "export", ""),
			parts.Checkbox("with logins", "with-secrets", p.transfer.withSecrets),
			ui.El("input").Attr("id", importInput).Attr("type", "file").Attr("accept", ".json").Attr("data-action", "import").Flag("hidden", true)),
		parts.Problem(p.transfer.problem))
}

func (p *page) export() error {
	whole, err := p.reader.Instance.Export(p.transfer.withSecrets)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(whole, "", "  ")
	if err == nil {
		ui.Download("channels.json", "application/json", text)
	}
	return err
}

func (p *page) importChosen() error {
	input := ui.ByID(importInput)
	file := input.Get("files").Index(0)
	if !file.Truthy() {
		return nil
	}
	content, err := ui.Await(file.Call("arrayBuffer"))
	input.Set("value", "")
	if err != nil {
		return err
	}
	var whole api.Transfer
	if json.Unmarshal(bytes.TrimPrefix(ui.GoBytes(content), []byte("\uFEFF")), &whole) != nil || whole.Version == 0 {
		return errors.New("that file is not an instance's export. The reader imports OPML")
	}
	p.transfer.busy, p.transfer.imported = true, nil
	p.draw()
	imported, err := p.reader.Instance.Import(whole)
	p.transfer.busy, p.transfer.imported = false, &imported
	p.load()
	return err
}

func (p *page) importReport() *ui.Node {
	imported := p.transfer.imported
	if imported == nil {
		return nil
	}
	added, refused, details := 0, 0, ui.El("ul sentences")
	for _, channel := range imported.Channels {
		if channel.Added {
			added++
		} else if channel.ID == "" {
			refused++
		}
		details.Add(ui.If(channel.Detail != "", ui.Say("li", channel.URL+": "+channel.Detail)))
	}
	for _, note := range imported.Notes {
		details.Add(ui.Say("li", note))
	}
	summary := "Added " + words.Count(added, "channel") + "."
	if present := len(imported.Channels) - added - refused; present > 0 {
		summary += " Here already: " + words.Number(present) + "."
	}
	if refused > 0 {
		summary += " Refused: " + words.Number(refused) + "."
	}
	return ui.El("div stack notice note", ui.Say("p", summary), ui.If(len(details.Children) > 0, details)).Attr("role", "status")
}
