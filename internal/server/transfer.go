package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/settings"
)

const maxTransferBytes = 8 << 20

const (
	askExport message.Kind[struct{}, api.TransferredChannel] = "export"
	// askImport is answered whether the channel is new.
	askImport message.Kind[arrival, bool] = "import"
)

// arrival is a channel to be imported, once it has been checked.
type arrival struct {
	Record  channels.Record
	Mail    string
	History *api.HistorySettings
}

func (c *call) mostTransferred() int {
	if c.settings.Plan == settings.NoPlan {
		return settings.Unlimited
	}
	return api.MostTransferred
}

func exportInstance(c *call) error {
	list, err := c.channels()
	if err != nil {
		return err
	}
	query := c.r.URL.Query()
	var ids []string
	for _, status := range list.Channels {
		if status.ID > query.Get("after") && (!query.Has("channel") || slices.Contains(query["channel"], status.ID)) {
			ids = append(ids, status.ID)
		}
	}
	slices.Sort(ids)
	transfer := api.Transfer{Version: api.TransferVersion, Settings: c.settings.Portable(), Channels: []api.TransferredChannel{}}
	if most := c.mostTransferred(); len(ids) > most {
		ids, transfer.Next = ids[:most], ids[most-1]
	}
	for _, id := range ids {
		channel, err := askExport.Ask(c.env, channels.Partition(id), struct{}{})
		if refusal, refused := errors.AsType[*api.Problem](err); refused && refusal.Status == http.StatusNotFound {
			continue // It has been deleted since it was listed.
		} else if err != nil {
			return err
		}
		if query.Get("secrets") != "true" {
			channel.Withheld = channel.Username+channel.Password+channel.Source != ""
			channel.Username, channel.Password, channel.Source = "", "", ""
		}
		transfer.Channels = append(transfer.Channels, channel)
	}
	return c.json(http.StatusOK, transfer)
}

func answerExport(c *call, _ struct{}) (api.TransferredChannel, error) {
	subscription, err := c.subscription()
	if err != nil {
		return api.TransferredChannel{}, err
	}
	record := subscription.Record()
	asked := record.Subscription
	channel := api.TransferredChannel{ByVisitor: record.ByVisitor, Subscribe: api.Subscribe{
		URL: asked.URL, Public: asked.Public, TimeZone: record.TimeZone,
		Username: asked.Username, Password: asked.Password, Source: asked.Source, Overrides: asked.Overrides,
	}}
	kept, err := c.historySettings()
	if err != nil {
		return channel, err
	}
	if kept.Open || retentionOf(kept) != snapshot.DefaultRetention {
		channel.History = &kept
	}
	mail, err := c.mailing()
	if mail.Mode != mailOff {
		channel.Mail = mail.Mode
	}
	return channel, err
}

func retentionOf(kept api.HistorySettings) snapshot.Retention {
	return snapshot.Retention{Days: kept.Days, Weeks: kept.Weeks, Months: kept.Months}
}

func importInstance(c *call) error {
	body, err := c.readBody(maxTransferBytes)
	if err != nil {
		return err
	}
	var transfer api.Transfer
	switch err := decodeJSON(body, &transfer); {
	case transfer.Version > api.TransferVersion:
		return problem(http.StatusBadRequest, "This file was exported by a newer Channelbar.")
	case err != nil:
		return err
	case transfer.Version < 1:
		return problem(http.StatusBadRequest, `This is not an export of an instance: it has no "version".`)
	case len(transfer.Channels) > c.mostTransferred():
		return api.Problemf(http.StatusRequestEntityTooLarge, "One request imports at most %d channels. The guide's Import takes any number.", c.mostTransferred())
	}
	imported := api.Imported{Channels: []api.ImportedChannel{}, Notes: c.differences(transfer)}
	for _, channel := range transfer.Channels {
		imported.Channels = append(imported.Channels, c.importChannel(channel))
	}
	return c.json(http.StatusOK, imported)
}

// differences names what an import cannot carry over by itself.
func (c *call) differences(transfer api.Transfer) (notes []string) {
	here := c.settings.Portable()
	for _, name := range slices.Sorted(maps.Keys(transfer.Settings)) {
		if there := transfer.Settings[name]; settings.IsPortable(name) && there != here[name] {
			notes = append(notes, fmt.Sprintf("The other instance had %s=%s. Set it where this one is started, if it should apply here.", name, there))
		}
	}
	if transfer.Next != "" {
		notes = append(notes, "The other instance has more channels than this file. Export them with ?after="+transfer.Next+".")
	}
	return notes
}

func (c *call) importChannel(channel api.TransferredChannel) api.ImportedChannel {
	record, err := c.wish(channel.Subscribe)
	result := api.ImportedChannel{URL: cmp.Or(record.Subscription.URL, channel.URL)}
	if err == nil && !slices.Contains([]string{"", mailOff, mailChanges, mailPage}, channel.Mail) {
		err = problem(http.StatusBadRequest, `Its "mail" must be "off", "changes" or "page".`)
	}
	if err == nil && channel.History != nil {
		err = historyProblem(new(snapshot.Ledger).Keep(retentionOf(*channel.History)))
	}
	// A stranger's choice of address must not gain the owner's rights by being moved.
	if record.ByVisitor = channel.ByVisitor; err == nil && record.ByVisitor {
		err = c.checkRecord(record)
	}
	if err == nil {
		result.Added, err = askImport.Ask(c.env, channels.Partition(record.ID), arrival{record, channel.Mail, channel.History})
	}
	if err != nil {
		result.Detail = asProblem(err).Detail
		return result
	}
	result.ID = record.ID
	var needs []string
	if result.Added && channel.Withheld {
		needs = append(needs, "Its login or unpublished source was not exported.")
	}
	if _, _, err := c.mailAddresses(); result.Added && channel.Mail != "" && channel.Mail != mailOff && err != nil {
		needs = append(needs, err.Error())
	}
	result.Detail = strings.Join(needs, " ")
	return result
}

func answerImport(c *call, arrived arrival) (added bool, err error) {
	if _, err := c.subscription(); !errors.Is(err, errNoChannel) {
		return false, err
	}
	subscription, added, err := c.service.Subscribe(c.env, arrived.Record)
	if err != nil || !added {
		return false, err
	}
	if arrived.Mail != "" {
		err = rows.Put(c.env.Partition, mailKey, mailing{Mode: arrived.Mail})
	}
	if kept := arrived.History; kept != nil {
		err = errors.Join(err, rows.Put(c.env.Partition, historyOpenKey, kept.Open), subscription.Retain(retentionOf(*kept)))
	}
	return true, err
}
