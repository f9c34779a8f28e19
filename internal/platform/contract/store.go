package contract

import (
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/internal/platform"
)

// Store makes the calls of the store that a crawl makes, one at a time.
type Store struct {
	Env    *platform.Env
	Prefix string
}

// Get implements snapshot.Store.
func (s Store) Get(key string) ([]byte, error) {
	value, err := s.do(func(jobs driver.Jobs) { jobs.Get(1, s.Prefix+key) })
	if err == nil && value == nil {
		return nil, snapshot.ErrMissing
	}
	return blob.Take(value), err
}

// Put implements snapshot.Store.
func (s Store) Put(key string, value []byte) error {
	_, err := s.do(func(jobs driver.Jobs) { jobs.Put(1, s.Prefix+key, blob.Bytes(value)) })
	return err
}

// Delete implements snapshot.Store.
func (s Store) Delete(key string) error {
	_, err := s.do(func(jobs driver.Jobs) { jobs.Delete(1, s.Prefix+key) })
	return err
}

func (s Store) do(start func(driver.Jobs)) (blob.Blob, error) {
	jobs := s.Env.Fetcher.Open(crawl.Config{Subscription: crawl.Subscription{URL: "https://a.test/"}, Limits: crawl.DefaultLimits()})
	defer jobs.Close()
	for start(jobs); ; jobs.Wait(driver.Forever) {
		if outcome, ended := jobs.Ended(); ended {
			return outcome.Body, outcome.Err
		}
	}
}
