package server

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/core/history"
)

// historyOpenKey is the row that says whether visitors may read the channel's history.
const historyOpenKey = "history-open"

var errHistoryClosed = problem(http.StatusNotFound, "This channel's history is not open to visitors.")

func (c *call) historyIsOpen() (open bool, err error) {
	_, err = rows.Get(c.env.Partition, historyOpenKey, &open)
	return open, err
}

// history reads the channel's history as the caller may see it. For a visitor, it must be called
// inside the channel's partition.
func (c *call) history() (reader history.Reader, err error) {
	// Two versions are read into paragraphs at once, which takes more memory than scanning one.
	reader = history.Reader{Store: c, Zone: time.UTC, MaxBytes: c.settings.Limits.MaxScan / 4}
	if c.owner {
		c.setVisibility(false)
	}
	if c.owner && !c.env.Inside(inChannel) {
		err = c.withSnapshot(c.id, func(s *snapshot.Snapshot) (err error) {
			reader.History, err = s.History(c)
			return err
		})
		return reader, err
	}
	subscription, err := c.subscription()
	if err != nil {
		return reader, err
	}
	if open, err := c.historyIsOpen(); err != nil || !open && !c.owner {
		return reader, cmp.Or[error](err, errHistoryClosed)
	}
	if reader.History, err = subscription.History(); err == nil && !c.owner {
		reader.History = reader.ForVisitors()
	}
	return reader, err
}

// historyProblem gives a refusal its status.
func historyProblem(err error) error {
	for known, status := range map[error]int{
		history.ErrNoPage: http.StatusNotFound, snapshot.ErrNotKept: http.StatusNotFound, history.ErrMoment: http.StatusNotFound,
		snapshot.ErrRetention: http.StatusBadRequest, snapshot.ErrCurrent: http.StatusConflict, snapshot.ErrErasing: http.StatusConflict,
	} {
		if errors.Is(err, known) {
			return problem(status, err.Error())
		}
	}
	return err
}

func serveSnapshots(c *call) error {
	reader, err := c.history()
	if err != nil {
		return err
	}
	url, list := "", reader.List()
	if address := c.r.URL.Query().Get("url"); address != "" {
		if url, list, err = reader.Versions(address); err != nil {
			return historyProblem(err)
		}
	}
	for i, kept := range list {
		switch served := replay.Copy(c.id).At(kept.Snapshot); {
		case url == "":
			list[i].Copy = served.Root()
		case kept.Removed == 0:
			list[i].Copy = served.EntryPath(url, "")
		}
	}
	return c.json(http.StatusOK, api.Snapshots{Snapshots: list})
}

func serveDiff(c *call) error {
	reader, err := c.history()
	if err != nil {
		return err
	}
	query := c.r.URL.Query()
	diff, err := reader.Diff(query.Get("url"), query.Get("from"), query.Get("to"))
	if err != nil {
		return historyProblem(err)
	}
	return c.json(http.StatusOK, diff)
}

func (c *call) historySettings() (settings api.HistorySettings, err error) {
	subscription, err := c.subscription()
	if err != nil {
		return settings, err
	}
	c.setVisibility(false)
	kept := snapshot.DefaultRetention
	if found, err := subscription.History(); err == nil {
		kept = found.Retention
	}
	open, err := c.historyIsOpen()
	return api.HistorySettings{Days: kept.Days, Weeks: kept.Weeks, Months: kept.Months, Open: open}, err
}

func serveHistorySettings(c *call) error {
	settings, err := c.historySettings()
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, settings)
}

func changeHistorySettings(c *call) error {
	body, err := c.readBody(smallJSON)
	if err != nil {
		return err
	}
	before, err := c.historySettings()
	if err != nil {
		return err
	}
	wish := before
	if err := decodeJSON(body, &wish); err != nil {
		return err
	}
	if before.Open = wish.Open; wish != before {
		kept := snapshot.Retention{Days: wish.Days, Weeks: wish.Weeks, Months: wish.Months}
		if _, err := c.editHistory(func(ledger *snapshot.Ledger) error { return ledger.Keep(kept) }); err != nil {
			return err
		}
	}
	if err := rows.Put(c.env.Partition, historyOpenKey, wish.Open); err != nil {
		return err
	}
	return c.json(http.StatusOK, wish)
}

func (c *call) editHistory(edit func(*snapshot.Ledger) error) (done bool, err error) {
	subscription, err := c.subscription()
	if err == nil {
		_, err = subscription.History()
	}
	if err != nil {
		return false, err
	}
	c.setVisibility(false)
	done, err = subscription.EditHistory(edit)
	return done, historyProblem(err)
}

// answerEdit says whether a change has reached the store, or has been taken on for later.
func (c *call) answerEdit(done bool, err error) error {
	switch {
	case err != nil:
	case done:
		c.w.WriteHeader(http.StatusNoContent)
	default:
		c.w.WriteHeader(http.StatusAccepted)
	}
	return err
}

func pinSnapshot(c *call) error {
	var wish api.Pin
	if err := c.readJSON(&wish); err != nil {
		return err
	}
	if wish.Pinned == nil {
		return problem(http.StatusBadRequest, `The request must say whether the snapshot is "pinned".`)
	}
	return c.answerEdit(c.editHistory(func(ledger *snapshot.Ledger) error { return ledger.Pin(c.r.PathValue("snapshot"), *wish.Pinned) }))
}

func deleteSnapshot(c *call) error {
	return c.answerEdit(c.editHistory(func(ledger *snapshot.Ledger) error { return ledger.Forget(c.r.PathValue("snapshot")) }))
}

func eraseURL(c *call) error {
	reader, err := c.history()
	if err != nil {
		return err
	}
	address := c.r.URL.Query().Get("url")
	if address == "" {
		return problem(http.StatusBadRequest, "Give the address to erase as ?url=.")
	}
	url, err := reader.Stored(address)
	if err != nil {
		return historyProblem(err)
	}
	done, err := c.editHistory(func(ledger *snapshot.Ledger) error { return ledger.EraseURL(url) })
	if err == nil {
		err = c.eraseFromIndex(url)
	}
	return c.answerEdit(done, err)
}
