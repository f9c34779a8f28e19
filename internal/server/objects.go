package server

import (
	"errors"
	"log"
	"net/http"

	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/directory"
)

const (
	headPath  = "/internal/head"
	maxReport = 1 << 20
)

func init() {
	handle("POST /internal/alarm", route{who: objectsOnly, where: inChannel, serve: serveAlarm})
	handle("POST "+headPath, route{who: objectsOnly, where: inChannel, serve: serveHead})
	handle("POST "+directory.ReportPath, route{who: objectsOnly, where: inDirectory, serve: receiveReport})
	handle("POST "+directory.ListPath, route{who: objectsOnly, where: inDirectory, serve: listForObject})
}

var publishHooks []func(*call) error

// onPublish registers a function that runs in a channel's object, with the owner's rights, at most once for each
// snapshot that the channel publishes. Its error is logged, and does not fail the update.
func onPublish(hook func(*call) error) { publishHooks = append(publishHooks, hook) }

func serveAlarm(c *call) error {
	published, err := channels.Alarm(c.host, c.settings)
	if published != "" {
		c.id, c.owner = published, true
		for _, hook := range publishHooks {
			if err := hook(c); err != nil && !errors.Is(err, errNoChannel) {
				log.Printf("after publishing %s: %v", c.id, err)
			}
		}
	}
	return err
}

func serveHead(c *call) error {
	subscription, err := c.subscription()
	if err != nil {
		return err
	}
	head, err := subscription.Head()
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, head)
}

func receiveReport(c *call) error {
	var report directory.Report
	body, err := c.readBody(maxReport)
	if err != nil {
		return err
	}
	if err := decodeJSON(body, &report); err != nil {
		return err
	}
	grant, err := directory.Receive(c.host, c.settings, report)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, grant)
}

func listForObject(c *call) error {
	if err := c.readJSON(&c.owner); err != nil {
		return err
	}
	return serveList(c)
}
