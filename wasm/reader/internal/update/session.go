package update

import (
	"errors"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

var errLocked = errors.New("this channel is private, and locked until you sign in")

// CheckSession asks the instance who the caller is. It locks the private channels when that is not
// the owner, and unlocks them when it is. Nothing changes while the instance does not answer.
func (r *Reader) CheckSession() (api.Instance, error) {
	about, err := r.Instance.About("")
	if err != nil {
		return about, err
	}
	subscriptions, err := r.Records.Subscriptions()
	if err != nil {
		return about, err
	}
	err = r.followFolder(about, subscriptions)
	about.Owner = about.Owner && !about.Folder
	for _, subscription := range subscriptions {
		if subscription.Private && subscription.Locked == about.Owner {
			err = errors.Join(err, r.setLocked(subscription, !about.Owner))
		}
	}
	return about, err
}

// setLocked changes the record last, so that an interrupted change is made again.
func (r *Reader) setLocked(subscription records.Subscription, locked bool) error {
	if subscription.Copy.Snapshot != "" {
		cache, err := r.Device.Open(subscription.ID)
		if err == nil {
			err = offline.SetLocked(cache, locked)
		}
		if err != nil {
			return err
		}
	}
	return r.Records.Edit(subscription.URL, func(stored *records.Subscription) { stored.Locked = locked })
}

// ForgetPrivate removes every private channel, with its copy, from the device.
func (r *Reader) ForgetPrivate() error {
	subscriptions, err := r.Records.Subscriptions()
	for _, subscription := range subscriptions {
		if subscription.Private {
			err = errors.Join(err, r.Records.Remove(subscription.URL))
		}
	}
	return errors.Join(err, r.DropUnusedCopies())
}

// SignOut removes the private channels first, which works with no connection, and then ends the session.
func (r *Reader) SignOut() error { return errors.Join(r.ForgetPrivate(), r.Instance.SignOut()) }
