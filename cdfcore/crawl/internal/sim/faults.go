package sim

import "errors"

// Fault is something that can go wrong in a host.
type Fault string

// The faults. After a crash, or a fault of the journal, all that was in memory is gone.
const (
	CrashBeforeOp     Fault = "crash before a store call"
	CrashAfterOp      Fault = "crash after a store call"
	CrashAfterFetch   Fault = "crash after a fetch"
	OpFails           Fault = "a store call fails"
	OpFailsAfterAll   Fault = "a store call works but reports failure"
	QuotaSpent        Fault = "the quota is spent"
	JournalFails      Fault = "a journal write fails"
	CrashAfterJournal Fault = "crash after a journal write"
	FetchCancelled    Fault = "a fetch is cancelled"
	Evicted           Fault = "evicted between slices"
	AlarmRepeated     Fault = "an alarm fires twice"
)

// Faults lists them all.
var Faults = []Fault{
	CrashBeforeOp, CrashAfterOp, CrashAfterFetch, OpFails, OpFailsAfterAll, QuotaSpent,
	JournalFails, CrashAfterJournal, FetchCancelled, Evicted, AlarmRepeated,
}

var errInjected = errors.New("an injected fault")

const maxJournalValue = 3 << 19

// journal is the host's Journal, with its faults and its limit.
type journal struct{ h *Host }

func (j journal) Get(key string) ([]byte, error) { return j.h.Journal.Get(key) }

func (j journal) Put(key string, value []byte) error {
	if len(value) > maxJournalValue {
		j.h.Fatalf("the journal was given %d bytes for %s", len(value), key)
	}
	j.h.JournalBytes += len(value)
	return j.write(func() error { return j.h.Journal.Put(key, value) })
}

func (j journal) Delete(key string) error {
	return j.write(func() error { return j.h.Journal.Delete(key) })
}

func (j journal) write(write func() error) error {
	if j.h.fails(JournalFails) {
		return errInjected
	}
	j.h.JournalWrites++
	if err := write(); err != nil || !j.h.fails(CrashAfterJournal) {
		return err
	}
	return errInjected
}
