package storetest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

type clock struct{ time.Time }

func newClock() *clock                { return &clock{time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)} }
func (c *clock) now() time.Time       { return c.Time }
func (c *clock) pass(d time.Duration) { c.Time = c.Add(d) }

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestMemoryKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) snapshot.Store { return storetest.Memory{} })
}

func TestKVKeepsTheContract(t *testing.T) {
	for _, clause := range storetest.Contract {
		c := newClock()
		wantError(t, clause.Name, clause.Check(storetest.NewFreeKV(c.now), func() { c.pass(storetest.Staleness) }), nil)
	}
}

type keepsSlices struct{ storetest.Memory }

func (s keepsSlices) Put(key string, value []byte) error {
	s.Memory[key] = value
	return nil
}

func TestContractCatchesAFaultyStore(t *testing.T) {
	var broken []string
	for _, clause := range storetest.Contract {
		if clause.Check(keepsSlices{storetest.Memory{}}, func() {}) != nil {
			broken = append(broken, clause.Name)
		}
	}
	if len(broken) != 1 || broken[0] != "a put does not keep the slice" {
		t.Fatalf("broken clauses: %q", broken)
	}
}

func TestKVShowsWritesLateAndRemembersMisses(t *testing.T) {
	c := newClock()
	kv := storetest.NewKV(c.now)
	wantError(t, "put", kv.Put("k", []byte("1")), nil)
	wantError(t, "a second put at once", kv.Put("k", []byte("2")), storetest.ErrTooFast)
	for _, step := range []struct {
		seconds time.Duration
		want    error
	}{{50, snapshot.ErrMissing}, {50, snapshot.ErrMissing}, {10, nil}} {
		c.pass(step.seconds * time.Second)
		_, err := kv.Get("k")
		wantError(t, c.String(), err, step.want)
	}
	wantError(t, "put", kv.Put("k", []byte("2")), nil)
	if value, _ := kv.Get("k"); string(value) != "1" {
		t.Fatalf("got %q straight after a put, want the stale value", value)
	}
}

func TestKVEnforcesItsLimits(t *testing.T) {
	c := newClock()
	kv := storetest.NewFreeKV(c.now)
	for i := range 1000 {
		wantError(t, "put", kv.Put(fmt.Sprint(i), []byte("x")), nil)
	}
	wantError(t, "put 1,001", kv.Put("more", nil), storetest.ErrQuota)
	c.pass(12 * time.Hour)
	wantError(t, "put after midnight", kv.Put("more", nil), nil)
	if kv.Put(strings.Repeat("k", 513), nil) == nil || kv.Put("big", make([]byte, 25<<20+1)) == nil {
		t.Error("a key or value past its limit was taken")
	}
	kv.MaxBytes = kv.Size()
	wantError(t, "put when full", kv.Put("last", []byte("x")), storetest.ErrFull)
}
