package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Run tests a store against the contract.
func Run(t *testing.T, newStore func(t *testing.T) snapshot.Store) {
	for _, clause := range Contract {
		t.Run(clause.Name, func(t *testing.T) {
			if err := clause.Check(newStore(t), func() {}); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// Clause is one thing that the crawl relies on. Check needs an empty store, and calls settle after
// each write, to wait for as long as that store may take to show it.
type Clause struct {
	Name  string
	Check func(store snapshot.Store, settle func()) error
}

// Contract is what every snapshot.Store must do. It is data, for stores that cannot run in `go test`.
var Contract = []Clause{
	clause("an absent key is missing", func(s *script) {
		s.expectMissing("c/absent")
	}),
	clause("every byte comes back", func(s *script) {
		for i, size := range []int{1, 256, 2 * snapshot.PackSize * 3 / 4} {
			key, value := fmt.Sprint("c/bytes-", i), pattern(size)
			s.put(key, value)
			s.expect(key, value)
		}
	}),
	clause("an empty value is not a missing one", func(s *script) {
		s.put("c/empty", nil)
		s.expect("c/empty", nil)
	}),
	clause("text that looks like null is a value", func(s *script) {
		s.put("c/null", []byte("<null>"))
		s.expect("c/null", []byte("<null>"))
	}),
	clause("a put replaces the whole value", func(s *script) {
		s.put("c/head", []byte("a longer first value"))
		s.put("c/head", []byte("second"))
		s.expect("c/head", []byte("second"))
	}),
	clause("a put does not keep the slice", func(s *script) {
		value := []byte("before")
		s.put("c/copied", value)
		copy(value, "after!")
		s.expect("c/copied", []byte("before"))
	}),
	clause("a value that was read does not change", func(s *script) {
		s.put("c/read", []byte("first"))
		first := s.expect("c/read", []byte("first"))
		s.put("c/read", []byte("other"))
		s.expect("c/read", []byte("other"))
		if string(first) != "first" {
			s.fail("a value became %q after it was read", first)
		}
	}),
	clause("keys that begin alike are apart", func(s *script) {
		keys := []string{"state", "rows/1", "rows/10", "c/k-1", "c/k-10", "cc/k-1"}
		for _, key := range keys {
			s.put(key, []byte(key))
		}
		s.delete("c/k-1")
		for _, key := range keys {
			if key != "c/k-1" {
				s.expect(key, []byte(key))
			}
		}
	}),
	clause("a deleted key is missing, and can be put again", func(s *script) {
		s.put("c/gone", []byte("x"))
		s.delete("c/gone")
		s.expectMissing("c/gone")
		s.put("c/gone", []byte("y"))
		s.expect("c/gone", []byte("y"))
	}),
	clause("deleting an absent key is no error", func(s *script) {
		s.delete("c/never")
		s.delete("c/never")
	}),
}

func pattern(size int) []byte {
	value := make([]byte, size)
	for i := range value {
		value[i] = byte(i + i>>8)
	}
	return value
}

// script makes calls on a store and keeps what went wrong.
type script struct {
	store  snapshot.Store
	settle func()
	err    error
}

func clause(name string, steps func(*script)) Clause {
	return Clause{name, func(store snapshot.Store, settle func()) error {
		s := &script{store: store, settle: settle}
		steps(s)
		return s.err
	}}
}

func (s *script) fail(format string, args ...any) {
	s.err = errors.Join(s.err, fmt.Errorf(format, args...))
}

func (s *script) put(key string, value []byte) {
	if err := s.store.Put(key, value); err != nil {
		s.fail("put %s: %w", key, err)
	}
	s.settle()
}

func (s *script) delete(key string) {
	if err := s.store.Delete(key); err != nil {
		s.fail("delete %s: %w", key, err)
	}
	s.settle()
}

func (s *script) expect(key string, want []byte) []byte {
	got, err := s.store.Get(key)
	if err != nil {
		s.fail("get %s: %w", key, err)
	} else if !bytes.Equal(got, want) {
		s.fail("get %s gave %d bytes that are not the %d that were put", key, len(got), len(want))
	}
	return got
}

func (s *script) expectMissing(key string) {
	if _, err := s.store.Get(key); !errors.Is(err, snapshot.ErrMissing) {
		s.fail("get %s did not give ErrMissing, but: %v", key, fmt.Sprint(err))
	}
}
