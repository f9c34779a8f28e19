package server

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/channels"
)

const maxWait = 60 * time.Second

func subscribe(c *call) error {
	wait, err := c.waitParameter()
	if err != nil {
		return err
	}
	limit := smallJSON
	if c.owner {
		// A source grows as it is escaped.
		limit += 2 * c.settings.Limits.MaxSource
	}
	body, err := c.requestBody(limit)
	if err != nil {
		return err
	}
	if c.env.ShortOfTime && body.Len() > smallJSON {
		return errNeedsTime
	}
	var request api.Subscribe
	if err := decodeJSON(blob.Take(body), &request); err != nil {
		return err
	}
	wish, err := c.wish(request)
	if err != nil {
		return err
	}
	if err := c.use(wish.ID); err != nil {
		return err
	}
	if !c.enter(inChannel) {
		return nil
	}

	subscription, created, err := c.service.Subscribe(c.env, wish)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if created {
		c.w.Header().Set("Location", "/api/channels/"+c.id)
		status = http.StatusCreated
	}
	return c.answerUpdate(subscription, wait, status)
}

func refresh(c *call) error {
	wait, err := c.waitParameter()
	if err != nil {
		return err
	}
	force := false
	if text := c.r.URL.Query().Get("force"); text != "" {
		if force, err = strconv.ParseBool(text); err != nil {
			return problem(http.StatusBadRequest, `The parameter "force" must be true or false.`)
		}
	}
	subscription, err := c.subscription()
	if err != nil {
		return err
	}
	if err := subscription.Refresh(force); err != nil {
		return err
	}
	return c.answerUpdate(subscription, wait, http.StatusAccepted)
}

// accept publishes what an update finds, however much of the copy that costs.
func accept(c *call) error {
	wait, err := c.waitParameter()
	if err != nil {
		return err
	}
	subscription, err := c.subscription()
	if err != nil {
		return err
	}
	if err := subscription.Accept(); err != nil {
		return err
	}
	return c.answerUpdate(subscription, wait, http.StatusAccepted)
}

// answerUpdate gives the status at once or, to a caller who waits, what came of the update.
func (c *call) answerUpdate(subscription *channels.Subscription, wait time.Duration, statusAtOnce int) error {
	if wait == 0 {
		return c.json(statusAtOnce, subscription.Status())
	}
	manifest, err := subscription.Await(wait)
	if err != nil {
		return err
	}
	switch status := subscription.Status(); {
	case manifest != nil && (c.owner || !subscription.HidesFromVisitors()):
		c.w.Header().Set("Content-Type", "application/json")
		for _, part := range manifest {
			if err := c.send(blob.Bytes(part)); err != nil {
				return err
			}
		}
		return nil
	case status.State == api.Crawling:
		return c.json(http.StatusAccepted, status)
	case status.State == api.Failed:
		refusal := problem(http.StatusBadGateway, status.LastError)
		refusal.Channel, refusal.NeedsLogin = &status, status.NeedsLogin
		return refusal
	}
	return serveManifest(c)
}

func (c *call) waitParameter() (time.Duration, error) {
	text := c.r.URL.Query().Get("wait")
	if text == "" {
		return 0, nil
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if inRange := seconds >= 0 && seconds <= maxWait.Seconds(); err != nil || !inRange {
		return 0, api.Problemf(http.StatusBadRequest, `The parameter "wait" must be a number of seconds from 0 to %g.`, maxWait.Seconds())
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

func channelURL(raw string) (weburl.URL, error) {
	if strings.TrimSpace(raw) == "" {
		return weburl.URL{}, problem(http.StatusBadRequest, `The channel's "url" is missing.`)
	}
	address, err := weburl.Parse(raw)
	if err != nil || !address.IsWeb() {
		return address, problem(http.StatusBadRequest, "The channel's URL must be a whole http or https address, such as https://example.org/news.cdf.")
	}
	return address, nil
}

// wish checks that this caller may subscribe in this way.
func (c *call) wish(request api.Subscribe) (channels.Record, error) {
	address, err := channelURL(request.URL)
	if err != nil {
		return channels.Record{}, err
	}
	record := channels.Record{
		ID:        channels.ID(address, request.Public || !c.owner),
		ByVisitor: !c.owner,
		TimeZone:  request.TimeZone,
		Subscription: crawl.Subscription{
			URL:      address.WithoutUserinfo().WithoutFragment().String(),
			Public:   request.Public || !c.owner,
			Username: request.Username, Password: request.Password,
			Source:    request.Source,
			Overrides: request.Overrides,
		},
	}
	if name, password, ok := address.Userinfo(); ok && !record.Subscription.HasCredentials() {
		record.Subscription.Username, record.Subscription.Password = name, password
	}

	switch {
	case c.owner:
	case len(c.settings.PublicHosts) == 0:
		return record, problem(http.StatusUnauthorized, "Only its owner may add channels to this instance: sign in, or send the token.")
	case !c.settings.PublicHosts.Allows(address):
		return record, api.Problemf(http.StatusForbidden, "This instance carries visitors' channels only from %s.", strings.Join(c.settings.PublicHosts, ", "))
	case record.Subscription.HasCredentials():
		return record, problem(http.StatusForbidden, "Only the owner may subscribe with a name and password, since a visitor's channel is public.")
	case request.Source != "":
		return record, problem(http.StatusForbidden, `Only the owner may subscribe with a "source".`)
	}
	return record, c.checkRecord(record)
}

func (c *call) checkRecord(record channels.Record) error {
	switch err := record.Check(c.settings); {
	case err == nil:
		return nil
	case errors.Is(err, crawl.ErrNotAllowed):
		return problem(http.StatusForbidden, err.Error())
	case errors.Is(err, crawl.ErrTooLarge):
		return problem(http.StatusRequestEntityTooLarge, err.Error())
	default:
		return problem(http.StatusBadRequest, err.Error())
	}
}
