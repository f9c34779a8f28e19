package host

import (
	"cmp"
	"errors"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/history"
)

// unwritten lets a journal be read while another tab holds its lock.
type unwritten struct{ snapshot.Store }

func (unwritten) Put(string, []byte) error { return nil }
func (unwritten) Delete(string) error      { return nil }

func (c *call) history() (reader history.Reader, err error) {
	s, err := load(c.id)
	if err != nil {
		return reader, err
	}
	config := c.config(s)
	config.Journal = unwritten{config.Journal}
	crawler, err := crawl.Open(config)
	if err != nil {
		return reader, err
	}
	if crawler.History() == nil {
		return reader, c.whyNoCopy()
	}
	return history.Reader{History: crawler.History(), Store: newValues(), Zone: time.Local, MaxBytes: config.Limits.MaxScan}, nil
}

func historyProblem(err error) error {
	if errors.Is(err, history.ErrNoPage) || errors.Is(err, snapshot.ErrNotKept) || errors.Is(err, history.ErrMoment) {
		return &api.Problem{Status: statusNotFound, Detail: api.Sentence(err.Error())}
	}
	return err
}

func serveSnapshots(c *call) (Answer, error) {
	reader, err := c.history()
	if err != nil {
		return Answer{}, err
	}
	url, list := "", reader.List()
	if address := c.query.Get("url"); address != "" {
		if url, list, err = reader.Versions(address); err != nil {
			return Answer{}, historyProblem(err)
		}
	}
	for i, kept := range list {
		switch served := c.copyOf(c.id).At(kept.Snapshot); {
		case url == "":
			list[i].Copy = served.Root()
		case kept.Removed == 0:
			list[i].Copy = served.EntryPath(url, "")
		}
	}
	return jsonAnswer(statusOK, api.Snapshots{Snapshots: list})
}

func serveDiff(c *call) (Answer, error) {
	reader, err := c.history()
	if err != nil {
		return Answer{}, err
	}
	diff, err := reader.Diff(c.query.Get("url"), c.query.Get("from"), c.query.Get("to"))
	if err != nil {
		return Answer{}, historyProblem(err)
	}
	return jsonAnswer(statusOK, diff)
}

func (c *call) earlier(snapshotID string) (*snapshot.Snapshot, error) {
	reader, err := c.history()
	if err != nil {
		return nil, err
	}
	if s := cmp.Or(reader.At(snapshotID), reader.Remains(snapshotID)); s != nil {
		return s, nil
	}
	return nil, historyProblem(snapshot.ErrNotKept)
}
