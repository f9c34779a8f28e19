package platform

import (
	"time"

	"github.com/channelbar/channelbar/internal/blob"
)

// Kind is a kind of partition.
type Kind string

// The kinds of partition.
const (
	// Channel holds one subscription, and is its only writer.
	Channel Kind = "CHANNELS"
	// Directory holds what belongs to the whole instance.
	Directory Kind = "DIRECTORY"
	// Compute is for heavy work that belongs to no channel. It has no rows and no alarm, and its requests need not
	// take turns.
	Compute Kind = "COMPUTE"
)

// Name names one partition. Compute needs no ID.
type Name struct {
	Kind Kind
	ID   string
}

// Partition is a part of the instance's state, with rows and an alarm of its own.
//
// The work inside one takes turns. A turn ends at each call that may wait: Wait, and those of Exchange, Blobs, Mailer,
// Limiter, Site and Partitions, and Jobs.Wait. The changes of one turn are committed together, before any job that
// was started after them has an effect.
type Partition interface {
	Rows
	Kind() Kind
	// SetAlarm replaces the one alarm. Alarms outlast a restart, and a partition's never run two at a time.
	SetAlarm(time.Time)
	// Wipe removes every row, the alarm and the State.
	Wipe() error

	// State is what SetState was last given. The platform forgets it some time after the last work has left.
	State() any
	SetState(any)
	// Wait returns when other work in the partition calls Notify, or after the time.
	Wait(time.Duration)
	Notify()
}

// MaxRowBytes is the most that Rows takes under one key.
const MaxRowBytes = 2_000_000 - 4096

// Rows are a partition's durable keys and values. A failure panics, and the platform then forgets the State.
type Rows interface {
	// Get gives nil for a missing key.
	Get(key string) blob.Blob
	// Put does not keep the value.
	Put(key string, value blob.Blob)
	Delete(key string)
	// Keys are sorted.
	Keys(prefix string) []string
}

// Partitions leads from one request to the partitions.
type Partitions interface {
	// Enter takes the request into a partition, out of any other, until it ends. Where that partition runs elsewhere
	// it gives nil: the caller returns without answering, and the request is served again from its start there.
	Enter(Name) Partition
	// Ask has the Application receive a message inside a partition, and gives its answer.
	Ask(to Name, message string, body []byte) ([]byte, error)
}

// Inside reports whether the work is in a partition of that kind.
func (e *Env) Inside(kind Kind) bool { return e.Partition != nil && e.Partition.Kind() == kind }

// Enter gives false if the request is to be answered elsewhere.
func (e *Env) Enter(name Name) bool {
	if !e.Inside(name.Kind) {
		e.Partition = e.Partitions.Enter(name)
	}
	return e.Partition != nil
}
