package driver

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/blob"
)

// Jobs are a host's requests to origins and calls of its store, which run side by side. The driver numbers them, and
// calls every method from one goroutine.
type Jobs interface {
	// Download makes a GET, as crawl.Fetch describes it.
	Download(id int, fetch crawl.Fetch)
	Get(id int, key string)
	// Put may use the value until the job has ended.
	Put(id int, key string, value blob.Blob)
	Delete(id int, key string)
	// Ended gives a job that has ended, if there is one. The driver is then done with the bodies of earlier ones.
	Ended() (Outcome, bool)
	// Wait returns when a job ends or after the time, and may return sooner.
	Wait(time.Duration)
}

// Forever is a time for Wait that never passes.
const Forever = -time.Second

// Outcome is how a job ended.
type Outcome struct {
	ID int
	// Result is a download's, as far as it got. The driver fills in its ID and, from Err, its Failure. A host with
	// several cores sets its Body and calls Prepare.
	Result crawl.Result
	// Body is the value that Get found, or a download's body that is not in Result. The driver releases it.
	Body blob.Blob
	// Received marks a notice that a download's connection is free. Its real outcome follows.
	Received bool
	// Err is one of this package's errors, or else wraps a few words on the cause.
	Err error
}
