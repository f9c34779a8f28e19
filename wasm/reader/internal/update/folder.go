package update

import (
	"errors"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// followFolder lists the channel of `channelbar open`, and takes it away again when another instance
// has the same address. The visitor's own subscriptions are left alone.
func (r *Reader) followFolder(about api.Instance, subscriptions []records.Subscription) (err error) {
	var shown api.List
	if about.Folder {
		if shown, err = r.Instance.Channels(); err != nil {
			return err
		}
	}
	for _, s := range subscriptions {
		if s.OfFolder && !slices.ContainsFunc(shown.Channels, func(status api.Status) bool { return status.ID == s.ID }) {
			err = errors.Join(err, r.Records.Remove(s.URL))
		}
	}
	for _, status := range shown.Channels {
		err = errors.Join(err, r.Records.Save(status.URL, func(s *records.Subscription) {
			if s.Added.IsZero() {
				s.Added, s.Mode, s.ID, s.OfFolder = r.Now(), records.List, status.ID, true
			}
		}))
	}
	return err
}
