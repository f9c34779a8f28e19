// Package mail writes the messages that tell the owner what an update changed, or that it was held.
package mail

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	message "github.com/emersion/go-message/mail"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/links"
)

// MaxPageBytes is the largest page that is mailed; for a larger one only the changes are.
const MaxPageBytes = 1 << 20

// PageURL is the address of the channel's page for mailing, or "".
func PageURL(channel *cdfcore.Channel) string {
	for node := range channel.All {
		if node.Has(cdfcore.UsageEmail) {
			return node.URL
		}
		for _, software := range node.Packages {
			if slices.Contains(software.Usages, cdfcore.UsageEmail) {
				return software.URL
			}
		}
	}
	return ""
}

// Message is a mail without its addresses.
type Message struct {
	// ID is the Message-ID's local part.
	ID, Subject, Text string
	Date              time.Time
	// Page is the channel's USAGE="Email" page, or nil to send only the text.
	Page *links.Document
}

// Compose gives the whole message, headers included.
func (m Message) Compose(from, to *message.Address) ([]byte, error) {
	var header message.Header
	header.SetAddressList("From", []*message.Address{from})
	header.SetAddressList("To", []*message.Address{to})
	header.SetSubject(m.Subject)
	header.SetDate(m.Date)
	header.SetMessageID(m.ID + from.Address[strings.LastIndexByte(from.Address, '@'):])
	header.Set("Auto-Submitted", "auto-generated")

	var out bytes.Buffer
	parts, err := message.CreateInlineWriter(&out, header)
	if err != nil {
		return nil, err
	}
	err = addPart(parts, "text/plain", []byte(m.Text))
	if m.Page != nil {
		err = errors.Join(err, addPart(parts, "text/html", withWholeURLs(*m.Page)))
	}
	err = errors.Join(err, parts.Close())
	return out.Bytes(), err
}

func addPart(parts *message.InlineWriter, mediaType string, body []byte) error {
	var header message.InlineHeader
	header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	part, err := parts.CreatePart(header)
	if err != nil {
		return err
	}
	_, err = part.Write(body)
	return errors.Join(err, part.Close())
}

// withWholeURLs points the page's links and images at the live site, since a mail has no address of its own.
func withWholeURLs(page links.Document) []byte {
	page.Body = links.Rewrite(page, links.Options{Mode: links.Served, Map: func(link links.Link) string {
		return cmp.Or(link.URL.String(), links.Blocked)
	}}).Body
	return page.UTF8()
}
