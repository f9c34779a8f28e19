package server

import (
	"encoding/json"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/platform"
)

const askHead message.Kind[struct{}, *snapshot.Head] = "head"

// receiver answers one kind of message. Its call has no request, and nobody reads what it writes.
type receiver func(c *call, body []byte) (any, error)

// messages are what partitions ask each other. No client can send one.
func messages() map[string]receiver {
	all := map[string]receiver{}
	receive(all, askHead, answerHead)
	receive(all, askHeadlines, answerHeadlines)
	receive(all, directory.Reporting, func(c *call, report directory.Report) (directory.Grant, error) {
		return directory.Receive(c.env, c.settings, report)
	})
	receive(all, directory.Listing, func(c *call, owner bool) (api.List, error) {
		return directory.List(c.env, c.settings, owner)
	})
	receive(all, directory.Revive, func(c *call, _ struct{}) (struct{}, error) {
		return struct{}{}, c.service.Revive(c.env)
	})
	receive(all, directory.GiveWay, func(c *call, bytes int) (struct{}, error) {
		subscription, err := c.subscription()
		if err == nil {
			err = subscription.GiveWay(bytes)
		}
		return struct{}{}, err
	})
	receive(all, askExport, answerExport)
	receive(all, askImport, answerImport)
	sessionMessages(all)
	receive(all, askSearch, answerSearch)
	return all
}

func receive[Question, Answer any](all map[string]receiver, kind message.Kind[Question, Answer], answer func(*call, Question) (Answer, error)) {
	all[string(kind)] = func(c *call, body []byte) (any, error) {
		var question Question
		if err := json.Unmarshal(body, &question); err != nil {
			return nil, err
		}
		return answer(c, question)
	}
}

// Receive implements platform.Application.
func (s *Server) Receive(env *platform.Env, name string, body []byte) (reply []byte) {
	refuse := func(err error) { reply, _ = json.Marshal(message.Reply[any]{Problem: asProblem(err)}) }
	defer recoverInto(refuse)
	err := s.broken
	if err == nil && s.messages[name] == nil {
		err = errNoRoute
	}
	var answer any
	if err == nil {
		answer, err = s.messages[name](s.callWithoutClient(env), body)
	}
	if err == nil {
		reply, err = json.Marshal(message.Reply[any]{Answer: answer})
	}
	if err != nil {
		refuse(err)
	}
	return reply
}

func (s *Server) callWithoutClient(env *platform.Env) *call {
	c := &call{Server: s, env: env}
	c.w = &answer{Exchange: noClient{header: http.Header{}}, call: c}
	return c
}

// noClient takes the headers that reading a snapshot sets.
type noClient struct {
	platform.Exchange
	header http.Header
}

func (n noClient) Header() http.Header { return n.header }

func answerHead(c *call, _ struct{}) (*snapshot.Head, error) {
	subscription, err := c.subscription()
	if err != nil {
		return nil, err
	}
	return subscription.Head()
}
