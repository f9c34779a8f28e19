// Package directory is the one object that lists the channels and shares out the plan's quotas.
package directory

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/internal/settings"
)

// Object is where the directory lives.
var Object = host.Object{Place: host.Directory, Name: "directory"}

// The directory's internal routes.
const (
	ReportPath = "/internal/report"
	ListPath   = "/internal/list"
)

const (
	ledgerKey   = "ledger"
	entryPrefix = "channel/"
)

// Report is what a channel's object tells the directory, and what it asks to spend.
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
	// Spent counts whatever the quotas say. Wants counts only if it is granted.
	Spent Spending `json:"spent,omitzero"`
	Wants Spending `json:"wants,omitzero"`
}

// Send makes the report from another object.
func (r Report) Send(h host.Host) (Grant, error) {
	var grant Grant
	err := host.Ask(h, Object, ReportPath, r, &grant)
	return grant, err
}

type entry struct {
	Status      api.Status `json:"status"`
	ByVisitor   bool       `json:"byVisitor,omitempty"`
	Hidden      bool       `json:"hidden,omitempty"`
	StoredBytes int        `json:"storedBytes"`
}

// Receive runs in the directory. It refuses the first report of a visitor's channel when there are too many.
func Receive(h host.Host, config *settings.Settings, report Report) (Grant, error) {
	book, err := readLedger(h)
	if err != nil {
		return Grant{}, err
	}
	var listed entry
	found, err := rows.Get(h.Storage(), entryPrefix+report.ID, &listed)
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
	listed.ByVisitor, listed.StoredBytes = report.ByVisitor, report.StoredBytes
	listed.Hidden = report.Hidden || listed.Status.ID == ""
	grant := book.spend(report, config.Quotas, h.Now())
	if report.Gone {
		rows.Delete(h.Storage(), entryPrefix+report.ID)
	} else {
		book.count(listed, +1)
		if err := rows.Put(h.Storage(), entryPrefix+report.ID, listed); err != nil {
			return Grant{}, err
		}
	}
	return grant, rows.Put(h.Storage(), ledgerKey, book)
}

// List runs in the directory. It gives the channels that the caller may see, by title.
func List(h host.Host, config *settings.Settings, owner bool) (api.List, error) {
	list := api.List{Channels: []api.Status{}}
	for _, key := range h.Storage().Keys(entryPrefix) {
		var listed entry
		if _, err := rows.Get(h.Storage(), key, &listed); err != nil {
			return list, err
		}
		if !listed.Hidden && (owner || listed.Status.Public) {
			list.Channels = append(list.Channels, listed.Status)
		}
	}
	name := func(status api.Status) string { return strings.ToLower(cmp.Or(status.Title, status.URL)) }
	slices.SortStableFunc(list.Channels, func(a, b api.Status) int { return cmp.Compare(name(a), name(b)) })
	if !owner {
		return list, nil
	}
	book, err := readLedger(h)
	list.Usage = &api.Usage{
		StorageBytes: book.All.Bytes, MaxStorageBytes: config.Quotas.StorageBytes,
		WritesToday: book.All.Writes, MaxDailyWrites: config.Quotas.DailyWrites,
	}
	return list, err
}
