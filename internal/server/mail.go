package server

import (
	"errors"
	"fmt"
	"net/http"
	netmail "net/mail"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/channels/mail"
	"github.com/channelbar/channelbar/internal/channels/rows"
)

const (
	mailKey = "mail"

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
	state.Mode, state.LastError = wish.Mode, ""
	if err := rows.Put(c.env.Partition, mailKey, state); err != nil {
		return err
	}
	return serveMail(c)
}

func mailUpdate(c *call) error {
	state, err := c.mailing()
	if err != nil || state.Mode == mailOff {
		return err
	}
	sent, failure := c.sendUpdate(state.Mode == mailPage)
	if !sent && failure == nil {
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

func (c *call) sendUpdate(withPage bool) (sent bool, err error) {
	from, to, err := c.mailAddresses()
	if err != nil {
		return false, err
	}
	// Not withSnapshot: falling back to the snapshot before would mail its changes a second time.
	head, err := c.head(c.id)
	if err != nil {
		return false, err
	}
	var update mail.Update
	if update.Manifest, err = head.Current.Manifest(c); err != nil || !mail.Changed(update.Manifest) {
		return false, err
	}
	if update.Channel, err = head.Current.Channel(c); err != nil {
		return false, err
	}
	if withPage {
		if update.Page, err = c.storedPage(head.Current, mail.PageURL(update.Channel)); err != nil {
			return false, err
		}
	}
	message, err := update.Compose(from, to)
	if err == nil {
		err = c.env.Mailer.SendMail(from.Address, to.Address, message)
	}
	return err == nil, err
}

// storedPage is nil unless the URL leads to a stored HTML page that is small enough to mail.
func (c *call) storedPage(s *snapshot.Snapshot, url string) (*links.Document, error) {
	for range 1 + c.settings.Limits.MaxRedirects {
		address, _ := weburl.Parse(url)
		file, err := s.Find(c, address.WithoutFragment().String())
		if err != nil || file == nil {
			return nil, err
		}
		if url = file.Redirect; url != "" {
			continue
		}
		if links.MediaType(file.ContentType) != "text/html" || file.Body.Length > mail.MaxPageBytes {
			return nil, nil
		}
		body, err := file.Body.Load(c)
		return &links.Document{URL: address, ContentType: file.ContentType, Body: body}, err
	}
	return nil, nil
}
