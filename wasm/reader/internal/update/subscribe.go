package update

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// Choice is how the visitor wants a channel.
type Choice struct {
	Mode            records.Mode
	IntervalMinutes int
	// Log is the visitor's consent to page-hit logging.
	Log bool
	// Public is the owner's wish that a channel new to the instance be listed in the guide.
	Public bool
}

// Subscribe adds a subscription, or changes the one that there is, and gives its URL.
func (r *Reader) Subscribe(found Found, choice Choice) (string, error) {
	status, err := r.carrier(found, choice)
	if err != nil {
		return "", err
	}
	address := cmp.Or(status.URL, found.URL)
	logOrigin := ""
	// The page asks no consent for a channel that is just listed, and so could not take one back.
	if choice.Log && choice.Mode != records.List && found.Channel != nil {
		logOrigin = LogOrigin(found.Channel)
	}
	needsListing := false
	err = r.Records.Save(address, func(subscription *records.Subscription) {
		if subscription.Added.IsZero() {
			subscription.Added, subscription.Checked = r.Now(), r.Now()
		}
		needsListing = subscription.Snapshot == "" || subscription.ID != status.ID
		if needsListing || choice.Mode != records.Offline {
			subscription.Copy = records.Copy{}
		}
		if choice.Mode == records.List {
			subscription.Unread = nil
		}
		subscription.Mode, subscription.IntervalMinutes, subscription.LogOrigin = choice.Mode, choice.IntervalMinutes, logOrigin
		subscription.ID, subscription.Problem, subscription.CORSTarget = status.ID, "", ""
		subscription.Private = status.ID != "" && !status.Public || found.Credentials.Given()
	})
	if err == nil && logOrigin == "" {
		err = r.Records.DropHits(address)
	}
	if err == nil && needsListing && found.Channel != nil {
		err = r.Records.Publish(address, records.Listing{Channel: found.Channel})
	}
	return address, errors.Join(err, r.DropUnusedCopies())
}

// carrier is the channel on the instance that a subscription will follow, or a zero status.
func (r *Reader) carrier(found Found, choice Choice) (api.Status, error) {
	hasLogin := found.Credentials.Given()
	switch {
	case found.Carried != nil && !hasLogin:
		return *found.Carried, nil
	case choice.Mode == records.Offline && !found.CanCopy():
		return api.Status{}, errors.New(cmp.Or(found.About.Reason, "only an instance with a worker can make a copy"))
	case choice.Mode == records.List && found.Carried == nil || !found.CanCopy():
		return api.Status{}, nil
	case choice.Mode == records.Notify && found.unfetched && !hasLogin:
		// The site may turn the instance away, and still answer a browser.
		return api.Status{}, nil
	}
	if found.Carried != nil {
		// Subscribing again would replace the overrides that the owner has set.
		login := map[string]any{"username": found.Credentials.Username, "password": found.Credentials.Password}
		return *found.Carried, r.Instance.Adjust(found.Carried.ID, login)
	}
	request := found.request()
	request.Public, request.TimeZone = choice.Public && !hasLogin, r.Zone
	if choice.IntervalMinutes > 0 {
		request.IntervalMinutes = max(float64(choice.IntervalMinutes), found.About.MinIntervalMinutes)
	}
	status, err := r.Instance.Subscribe(request)
	if err != nil && choice.Mode == records.Notify && !hasLogin {
		// An instance that is full need not stop the browser from watching the channel itself.
		return api.Status{}, nil
	}
	return status, err
}

// Restore subscribes to a channel from a list made elsewhere, as near to the mode named as this
// instance allows. It leaves an existing subscription alone, and consents to no logging.
func (r *Reader) Restore(address, mode string, intervalMinutes int) (added bool, err error) {
	found := r.Find(address, Credentials{})
	if found.URL == "" {
		return false, found.Problem
	}
	if _, err := r.Records.Subscription(found.URL); !errors.Is(err, records.ErrNotSubscribed) {
		return false, err
	}
	choice := Choice{Mode: records.Mode(strings.ToLower(mode))}
	if choice.Mode != records.List && (choice.Mode != records.Offline || !found.CanCopy()) {
		choice.Mode = records.Notify
	}
	if intervalMinutes > 0 {
		choice.IntervalMinutes = min(max(intervalMinutes, shortestIntervalMinutes), longestIntervalMinutes)
	}
	_, err = r.Subscribe(found, choice)
	return err == nil, err
}

// Unsubscribe removes a subscription and its copy from the device.
func (r *Reader) Unsubscribe(url string) error {
	return errors.Join(r.Records.Remove(url), r.DropUnusedCopies())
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

// SignOut removes the private channels first, which works with no connection, and then the cookie.
func (r *Reader) SignOut() error { return errors.Join(r.ForgetPrivate(), r.Instance.SignOut()) }

// DropUnusedCopies drops the copies that no subscription wants.
func (r *Reader) DropUnusedCopies() error {
	// The copies are listed first, so that one which another tab starts meanwhile is not taken for an orphan.
	ids, err := r.Device.IDs()
	if err != nil {
		return err
	}
	subscriptions, err := r.Records.Subscriptions()
	if err != nil {
		return err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(subscriptions, func(s records.Subscription) bool { return s.ID == id && s.Mode == records.Offline }) {
			err = errors.Join(err, r.Device.Drop(id))
		}
	}
	return err
}
