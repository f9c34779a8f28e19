package server

import (
	"errors"
	"fmt"
	"net/http"
	netmail "net/mail"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/channels/mail"
	"github.com/channelbar/channelbar/internal/channels/rows"
)

const (
	mailKey   = "mail"
	mailedKey = "mailed"

	mailOff     = "off"
	mailChanges = "changes"
	mailPage    = "page"
)

// mailing is what a channel's partition keeps about its mail.
type mailing struct {
	Mode      string    `json:"mode"`
	LastSent  time.Time `json:"lastSent,omitzero"`
	LastError string    `json:"lastError,omitempty"`
}

func (c *call) mailing() (mailing, error) {
	state := mailing{Mode: mailOff}
	_, err := c.subscription()
	if err == nil {
		_, err = rows.Get(c.env.Partition, mailKey, &state)
	}
	return state, err
}

// mailAddresses come only from the settings, so no request can send mail to anyone else.
func (c *call) mailAddresses() (from, to *netmail.Address, err error) {
	from, fromErr := netmail.ParseAddress(c.settings.Variable("MAIL_FROM"))
	to, toErr := netmail.ParseAddress(c.settings.Variable("MAIL_TO"))
	if fromErr != nil || toErr != nil {
		return nil, nil, problem(http.StatusConflict, "Mail is not set up: MAIL_FROM and MAIL_TO must each be one mail address.")
	}
	return from, to, nil
}

func serveMail(c *call) error {
	state, err := c.mailing()
	if err != nil {
		return err
	}
	answer := struct {
		mailing
		Configured bool   `json:"configured"`
		To         string `json:"to,omitempty"`
	}{mailing: state}
	if _, to, err := c.mailAddresses(); err == nil {
		answer.Configured, answer.To = true, to.Address
	}
	c.setVisibility(false)
	return c.json(http.StatusOK, answer)
}

func chooseMail(c *call) error {
	var wish struct {
		Mode string `json:"mode"`
	}
	if err := c.readJSON(&wish); err != nil {
		return err
	}
	state, err := c.mailing()
	if err != nil {
		return err
	}
	if !slices.Contains([]string{mailOff, mailChanges, mailPage}, wish.Mode) {
		return problem(http.StatusBadRequest, `The mode must be "off", "changes" or "page".`)
	}
	if _, _, err := c.mailAddresses(); err != nil && wish.Mode != mailOff {
		return err
	}
	if state.Mode == mailOff {
		// What happened while mail was off is no longer news.
		if _, _, err := c.takeNews(); err != nil {
			return err
		}
	}
	state.Mode, state.LastError = wish.Mode, ""
	if err := rows.Put(c.env.Partition, mailKey, state); err != nil {
		return err
	}
	return serveMail(c)
}

// mailed is the last news that was dealt with, sent or not.
type mailed struct {
	Serial    int       `json:"serial"`
	HeldSince time.Time `json:"heldSince,omitzero"`
}

// takeNews gives what has happened since it was last called: a snapshot, an update that is held, or neither.
func (c *call) takeNews() (head *snapshot.Head, held *api.Status, err error) {
	subscription, err := c.subscription()
	if err != nil {
		return nil, nil, err
	}
	var before, now mailed
	if _, err := rows.Get(c.env.Partition, mailedKey, &before); err != nil {
		return nil, nil, err
	}
	// Not withSnapshot: falling back to the snapshot before would mail its changes a second time.
	if head, _ = subscription.Head(); head != nil {
		now.Serial = head.Current.Serial()
	}
	status := subscription.Status()
	if status.Held != nil {
		if now.HeldSince = status.Held.Since; !now.HeldSince.Equal(before.HeldSince) {
			held = &status
		}
	}
	if now.Serial == before.Serial || status.Held != nil {
		head = nil
	}
	return head, held, rows.Put(c.env.Partition, mailedKey, now)
}

func mailUpdate(c *call) error {
	state, err := c.mailing()
	if err != nil || state.Mode == mailOff {
		return err
	}
	message, failure := c.news(state.Mode == mailPage)
	if message != nil && failure == nil {
		failure = c.sendMail(message)
	} else if failure == nil {
		return nil
	}
	// The owner may have changed the mode, or deleted the channel, while the mail was on its way.
	if state, err = c.mailing(); err != nil {
		return err
	}
	if failure != nil {
		state.LastError = fmt.Sprintf("The mail could not be sent: %v", failure)
	} else {
		state.LastSent, state.LastError = c.env.Now(), ""
	}
	return errors.Join(failure, rows.Put(c.env.Partition, mailKey, state))
}

// news is nil if there is nothing to tell.
func (c *call) news(withPage bool) (*mail.Message, error) {
	head, held, err := c.takeNews()
	switch {
	case err != nil:
		return nil, err
	case held != nil:
		return mail.Held(*held), nil
	case head == nil:
		return nil, nil
	}
	message, channel, err := mail.Update{Store: c, Before: head.Previous, After: head.Current}.Message()
	if message != nil && withPage {
		message.Page, err = c.storedPage(head.Current, mail.PageURL(channel))
	}
	return message, err
}

func (c *call) sendMail(message *mail.Message) error {
	from, to, err := c.mailAddresses()
	if err != nil {
		return err
	}
	whole, err := message.Compose(from, to)
	if err != nil {
		return err
	}
	return c.env.Mailer.SendMail(from.Address, to.Address, whole)
}

// storedPage is nil unless the URL leads to a stored HTML page that is small enough to mail.
func (c *call) storedPage(s *snapshot.Snapshot, url string) (*links.Document, error) {
	address, _ := weburl.Parse(url)
	file, err := replay.Follow(s, c, address)
	if file == nil || links.MediaType(file.ContentType) != "text/html" || file.Body.Length > mail.MaxPageBytes {
		return nil, err
	}
	address, _ = weburl.Parse(file.URL)
	body, err := file.Body.Load(c)
	return &links.Document{URL: address, ContentType: file.ContentType, Body: body}, err
}
