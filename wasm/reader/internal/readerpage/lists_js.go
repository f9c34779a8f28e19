package readerpage

import (
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/export/opml"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

func (p *page) exportOPML() {
	list := make([]api.Subscription, len(p.channels))
	for i, c := range p.channels {
		list[i] = update.Exported(c.Subscription, c.listing)
	}
	ui.Download("channels.opml", "text/x-opml", opml.WriteList("Channelbar subscriptions", list))
}

// listImport is the last list that this tab imported.
type listImport struct {
	// added are the addresses that were new, of the listed.
	added  []string
	listed int
}

func (p *page) importOPML() {
	input := ui.ByID("opml")
	file := input.Get("files").Index(0)
	if !file.Truthy() {
		return
	}
	buffer, err := ui.Await(file.Call("arrayBuffer"))
	input.Set("value", "") // Choosing the same file again is then a change.
	if p.report(err) {
		return
	}
	list, err := opml.ReadList(ui.GoBytes(buffer))
	if p.report(err) {
		return
	}
	added, err := p.reader.Import(list)
	p.message, p.paneOpen = message{}, false
	p.saved(err)
	if err == nil {
		p.lastImport = listImport{added, len(list)}
	}
}

// importOutcome counts a channel as added only once it has been read.
func (p *page) importOutcome() message {
	if p.lastImport.listed == 0 {
		return message{}
	}
	waiting, failed := 0, 0
	for _, url := range p.lastImport.added {
		switch c := p.channel(url); {
		case c == nil || !c.Imported:
		case c.Problem == "":
			waiting++
		default:
			failed++
		}
	}
	outcome, sentences := message{tone: "good"}, []string{"added no channel"}
	if read := len(p.lastImport.added) - waiting - failed; read > 0 {
		sentences[0] = "added " + words.Count(read, "channel")
	}
	if had := p.lastImport.listed - len(p.lastImport.added); had > 0 {
		sentences[0] += fmt.Sprintf("; you had %d already", had)
	}
	if waiting > 0 {
		outcome.tone, sentences[0] = "note", strings.Replace(sentences[0], "no channel", "none yet", 1)
		sentences = append(sentences, "Still reading "+words.Number(waiting))
	}
	if failed > 0 {
		outcome.tone = "warning"
		sentences = append(sentences, words.Number(failed)+" could not be read. Those stay in the bar and are tried again; the start page gives the reasons")
	}
	outcome.text = strings.Join(sentences, ". ")
	return outcome
}
