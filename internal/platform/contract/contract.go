// Package contract is an application that tests the platform which it runs on.
package contract

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

// Path is where Application answers, with a line for each clause. One that holds ends in Passed.
const (
	Path   = "/api/contract"
	Passed = ": <nil>"
)

// Application expects an empty platform.
type Application struct{}

var (
	home  = platform.Name{Kind: platform.Channel, ID: "contract"}
	other = platform.Name{Kind: platform.Channel, ID: "other"}
)

// Serve implements platform.Application.
func (Application) Serve(x platform.Exchange, _ *http.Request, env *platform.Env) {
	if !env.Enter(home) {
		return
	}
	for i, clause := range clauses() {
		err := clause.check(env, strconv.Itoa(i)+"/")
		fmt.Fprintf(x, "%s: %v\n", clause.name, errors.Join(err, env.Partition.Wipe()))
	}
}

const (
	swapRow  = "swap"
	callBack = "call-back"
	rowKey   = "row"
	alarmKey = "alarms"
)

// Receive implements platform.Application. It stores the body and gives the one before, here or back at home.
func (Application) Receive(env *platform.Env, message string, body []byte) []byte {
	if message == callBack {
		answer, _ := env.Partitions.Ask(home, swapRow, body)
		return answer
	}
	before := blob.Take(env.Partition.Get(rowKey))
	env.Partition.Put(rowKey, blob.Bytes(body))
	return before
}

// Alarm implements platform.Application. It leaves a mark, and after the first asks for one more.
func (Application) Alarm(env *platform.Env, _ int) {
	marks := string(blob.Take(env.Partition.Get(alarmKey))) + "x"
	env.Partition.Put(alarmKey, blob.Bytes(marks))
	if marks == "x" {
		env.Partition.SetAlarm(env.Now().Add(time.Millisecond))
	}
	env.Partition.Notify()
}
