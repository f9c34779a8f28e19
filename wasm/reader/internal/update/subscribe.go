package update

import (
	"cmp"
	"errors"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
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
	// Overrides are for a channel of which there is no copy yet.
	Overrides api.Overrides
}

// Subscribe adds a subscription, or changes the one that there is, and gives its URL.
func (r *Reader) Subscribe(found Found, choice Choice) (string, error) {
	if instance.RetryAfter(found.Problem) > 0 {
		return "", found.Problem
	}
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
			subscription.Added = r.Now()
		}
		if found.Carried == nil && found.Channel != nil {
			subscription.Checked = r.Now()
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
		subscription.Imported, subscription.OfFolder = false, false
		if status.ID == notCrawledYet {
			subscription.Overrides = choice.Overrides
		}
		subscription.Private = status.ID != "" && !status.Public || found.Credentials.Given()
		subscription.Locked = subscription.Locked && subscription.Private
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
	case choice.Mode == records.Offline && !hasLogin && found.readHere:
		return r.crawledHere(found), nil
	case choice.Mode == records.Offline && !found.CanCopy():
		return api.Status{}, errors.New(cmp.Or(found.About.Reason, "this browser cannot read the channel, and there is no instance to copy it"))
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
	request.Overrides = choice.Overrides
	request.Public, request.TimeZone = choice.Public && !hasLogin, r.Zone
	if choice.IntervalMinutes > 0 {
		request.IntervalMinutes = max(float64(choice.IntervalMinutes), found.About.MinIntervalMinutes)
	}
	status, err := r.Instance.Subscribe(request)
	switch {
	case err == nil || hasLogin || passes(err):
	case choice.Mode == records.Notify:
		// An instance that is full need not stop the browser from watching the channel itself, or from copying it.
		return api.Status{}, nil
	default:
		if _, _, unread := r.Fetch(found.URL); unread == nil {
			return r.crawledHere(found), nil
		}
	}
	return status, err
}

// Unsubscribe removes a subscription and its copy from the device.
func (r *Reader) Unsubscribe(url string) error {
	return errors.Join(r.Records.Remove(url), r.DropUnusedCopies())
}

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
			err = errors.Join(err, r.dropCopy(id))
		}
	}
	return err
}
