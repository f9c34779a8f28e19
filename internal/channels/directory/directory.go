// Package directory is the one partition that lists the channels and shares out the plan's quotas.
package directory

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

// Partition is where the directory lives.
var Partition = platform.Name{Kind: platform.Directory, ID: "directory"}

// The directory's messages. Listing is asked whether the caller is the owner.
const (
	Reporting message.Kind[Report, Grant]  = "report"
	Listing   message.Kind[bool, api.List] = "list"
)

const (
	ledgerKey   = "ledger"
	entryPrefix = "channel/"
)

// Report is what a channel's partition tells the directory, and what it asks to spend.
type Report struct {
	ID        string `json:"id"`
	ByVisitor bool   `json:"byVisitor,omitempty"`
	// Status, if there is one, replaces the listed one.
	Status *api.Status `json:"status,omitempty"`
	// Hidden takes the channel off the list. Its storage counts until it is Gone.
	Hidden bool `json:"hidden,omitempty"`
	Gone   bool `json:"gone,omitempty"`
	// StoredBytes is what the channel has in KV, with what it is about to write.
	StoredBytes int `json:"storedBytes"`
	// HistoryBytes is the part of that which could give way.
	HistoryBytes int `json:"historyBytes,omitempty"`
	Plans
	// Spent counts whatever the quotas say. Wants counts only if it is granted.
	Spent Spending `json:"spent,omitzero"`
	Wants Spending `json:"wants,omitzero"`
}

// Plans say when a channel will next be heard from.
type Plans struct {
	// Due is when its next update starts or goes on.
	Due time.Time `json:"due,omitzero"`
	// Finished says that it has no more to do.
	Finished bool `json:"finished,omitempty"`
}

// Send makes the report from another partition.
func (r Report) Send(env *platform.Env) (Grant, error) { return Reporting.Ask(env, Partition, r) }

type entry struct {
	id           string
	Status       api.Status `json:"status"`
	ByVisitor    bool       `json:"byVisitor,omitempty"`
	Hidden       bool       `json:"hidden,omitempty"`
	StoredBytes  int        `json:"storedBytes"`
	HistoryBytes int        `json:"historyBytes,omitempty"`
	Plans
	// Heard is when the channel last reported.
	Heard time.Time `json:"heard,omitzero"`
}

// entries are sorted by ID.
func entries(env *platform.Env) ([]entry, error) {
	keys := env.Partition.Keys(entryPrefix)
	all := make([]entry, len(keys))
	for i, key := range keys {
		if _, err := rows.Get(env.Partition, key, &all[i]); err != nil {
			return nil, err
		}
		all[i].id = key[len(entryPrefix):]
	}
	return all, nil
}

// Receive runs in the directory. It refuses the first report of a visitor's channel when there are too many.
func Receive(env *platform.Env, config *settings.Settings, report Report) (Grant, error) {
	book, err := readLedger(env)
	if err != nil {
		return Grant{}, err
	}
	var listed entry
	found, err := rows.Get(env.Partition, entryPrefix+report.ID, &listed)
	switch {
	case err != nil:
		return Grant{}, err
	case found:
		book.count(listed, -1)
	case report.Gone:
		return Grant{}, nil
	case report.ByVisitor && book.Visitors.Channels >= config.MaxVisitorChannels:
		return Grant{}, api.Problemf(http.StatusInsufficientStorage,
			"This instance already carries the %d channels that visitors may add.", config.MaxVisitorChannels)
	}

	if report.Status != nil {
		listed.Status = *report.Status
	}
	listed.ByVisitor, listed.StoredBytes, listed.HistoryBytes = report.ByVisitor, report.StoredBytes, report.HistoryBytes
	listed.Hidden = report.Hidden || listed.Status.ID == ""
	grant := book.spend(report, config.Quotas, env.Now())
	if grant.Writes != nil && grant.Writes.Full && report.Wants.Writes > 0 && report.HistoryBytes == 0 {
		if grant.History, err = historyToGo(env, report); err != nil {
			return Grant{}, err
		}
	}
	if report.Gone {
		rows.Delete(env.Partition, entryPrefix+report.ID)
	} else {
		book.count(listed, +1)
		listed.Plans, listed.Heard = report.Plans, env.Now()
		book.watchUntil(env, listed.overdueAt())
		if err := rows.Put(env.Partition, entryPrefix+report.ID, listed); err != nil {
			return Grant{}, err
		}
	}
	return grant, rows.Put(env.Partition, ledgerKey, book)
}

// List runs in the directory. It gives the channels that the caller may see, by title.
func List(env *platform.Env, config *settings.Settings, owner bool) (api.List, error) {
	list := api.List{Channels: []api.Status{}}
	all, err := entries(env)
	if err != nil {
		return list, err
	}
	for _, listed := range all {
		if !listed.Hidden && (owner || listed.Status.Public) {
			list.Channels = append(list.Channels, listed.Status)
		}
	}
	name := func(status api.Status) string { return strings.ToLower(cmp.Or(status.Title, status.URL)) }
	slices.SortStableFunc(list.Channels, func(a, b api.Status) int { return cmp.Compare(name(a), name(b)) })
	if !owner {
		return list, nil
	}
	book, err := readLedger(env)
	list.Usage = &api.Usage{
		StorageBytes: book.All.Bytes, MaxStorageBytes: config.Quotas.StorageBytes,
		WritesToday: book.All.Writes, MaxDailyWrites: config.Quotas.DailyWrites,
	}
	return list, err
}
