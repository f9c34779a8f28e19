// Package message carries typed questions from one partition to another.
package message

import (
	"encoding/json"
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/platform"
)

// Kind names a message, and gives the types of its question and answer.
type Kind[Question, Answer any] string

// Reply holds an answer or a refusal.
type Reply[Answer any] struct {
	Answer  Answer       `json:"answer"`
	Problem *api.Problem `json:"problem,omitempty"`
}

// Ask gives a refusal as an *api.Problem.
func (k Kind[Question, Answer]) Ask(env *platform.Env, to platform.Name, question Question) (Answer, error) {
	var reply Reply[Answer]
	body, err := json.Marshal(question)
	if err == nil {
		body, err = env.Partitions.Ask(to, string(k), body)
	}
	if err == nil {
		err = json.Unmarshal(body, &reply)
	}
	if err != nil {
		return reply.Answer, fmt.Errorf("asking for %s: %w", k, err)
	}
	if reply.Problem != nil {
		return reply.Answer, reply.Problem
	}
	return reply.Answer, nil
}
