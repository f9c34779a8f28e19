package server

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/core/copysearch"
)

const (
	askSearch message.Kind[searchWanted, api.SearchResults] = "search"
	// indexPatience is how long a search waits, in all, for copies that are being indexed.
	indexPatience = 8 * time.Second
	// maxSearched keeps a search within the calls that one request may make on Cloudflare.
	maxSearched = 500
)

// searchWanted is what is asked of one channel's partition.
type searchWanted struct {
	ID       string        `json:"id"`
	Query    string        `json:"query"`
	Limit    int           `json:"limit"`
	Owner    bool          `json:"owner"`
	Patience time.Duration `json:"patience"`
}

// serveSearch asks each channel by itself, so one that the caller may not see has no part in scores or time.
func serveSearch(c *call) error {
	query := c.r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(search.DefaultLimit)))
	if err != nil || limit < 1 || limit > copysearch.MaxLimit {
		return api.Problemf(http.StatusBadRequest, "The limit must be a number of results from 1 to %d.", copysearch.MaxLimit)
	}
	if !query.Has("q") {
		return problem(http.StatusBadRequest, "Give the words to look for with ?q=.")
	}
	if err := search.CheckQuery(query.Get("q")); err != nil {
		return problem(http.StatusBadRequest, api.Sentence(err.Error()))
	}
	named := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(query["channel"], func(id string) bool { return id == "" }))))
	ids, err := c.searched(named)
	if err != nil {
		return err
	}
	all, deadline := api.SearchResults{Results: []api.SearchResult{}}, c.env.Now().Add(indexPatience)
	for _, id := range ids {
		var own api.SearchResults
		if err = errNoChannel; c.maySee(id) {
			own, err = askSearch.Ask(c.env, channels.Partition(id), searchWanted{id, query.Get("q"), limit, c.owner, deadline.Sub(c.env.Now())})
		}
		switch {
		case err != nil && len(named) == 1:
			return err
		case err != nil && err.Error() != errNoChannel.Error():
			slog.Error("a channel could not be searched", "channel", id, "error", err)
			own.Indexing = []string{id}
		}
		all.Results, all.Indexing = append(all.Results, own.Results...), append(all.Indexing, own.Indexing...)
		slices.SortStableFunc(all.Results, func(a, b api.SearchResult) int { return cmp.Compare(b.Score, a.Score) })
		all.Results = all.Results[:min(limit, len(all.Results))]
	}
	return c.json(http.StatusOK, all)
}

// searched is the channels that were named, or else all that the caller may see.
func (c *call) searched(ids []string) ([]string, error) {
	if len(ids) == 0 {
		list, err := c.channels()
		if err != nil {
			return nil, err
		}
		for _, status := range list.Channels {
			ids = append(ids, status.ID)
		}
	}
	if len(ids) > maxSearched {
		return nil, api.Problemf(http.StatusUnprocessableEntity, "One search covers at most %d channels. Name some with channel=.", maxSearched)
	}
	return ids, nil
}

func answerSearch(c *call, wanted searchWanted) (answer api.SearchResults, err error) {
	c.id, c.owner = wanted.ID, wanted.Owner
	for deadline := c.env.Now().Add(wanted.Patience); ; {
		state, err := c.indexState()
		if err != nil || state.snapshot == nil {
			return answer, err
		}
		coming := state.behind() && state.RetryAt.IsZero() && !state.updating
		if left := deadline.Sub(c.env.Now()); coming {
			// This is what indexes a copy that an earlier version stored.
			if c.env.Partition.SetAlarm(c.env.Now()); left > 0 {
				c.env.Partition.Wait(left)
				continue
			}
		}
		if answer.Results, err = c.searchIndex(wanted); errors.Is(err, search.ErrDamaged) {
			if err = c.changeIndexState(func(s *indexState) { s.Damaged = true }); err == nil && !state.Damaged {
				continue
			}
		}
		if state.behind() {
			answer.Indexing = []string{c.id}
		}
		return answer, err
	}
}

func (c *call) searchIndex(wanted searchWanted) (results []api.SearchResult, err error) {
	err = c.withSnapshot(c.id, func(s *snapshot.Snapshot) (err error) {
		results, err = copysearch.Search(c.index(), s, snapshot.GetterFunc(c.shard), wanted.Query, wanted.Limit, replay.Copy(c.id).EntryPath)
		return err
	})
	for i := range results {
		results[i].Channel = c.id
	}
	return results, err
}
