//go:build js && wasm

package cloudflare

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/core/coding"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/internal/platform"
)

// longestDownload ends one that trickles before Cloudflare ends its alarm, at 15 minutes.
const longestDownload = 10 * time.Minute

type fetcher struct{ *task }

func (f fetcher) Open(config crawl.Config) platform.Jobs {
	return &jobs{task: f.task, timeout: config.Limits.FetchTimeout, limits: map[int]int{}}
}

type jobs struct {
	*task
	timeout time.Duration
	// limits has the size limit of each download in flight.
	limits map[int]int
}

func (j *jobs) Download(id int, fetch crawl.Fetch) {
	j.limits[id] = fetch.MaxBytes
	header := fetch.Header.With("accept-encoding", "gzip")
	startDownload(j.id, int32(id), fetch.URL, string(header), float64(fetch.MaxBytes), milliseconds(j.timeout), milliseconds(longestDownload)).must(j.task)
}

func (j *jobs) Get(id int, key string)    { startGet(j.id, int32(id), key).must(j.task) }
func (j *jobs) Delete(id int, key string) { startDelete(j.id, int32(id), key).must(j.task) }
func (j *jobs) Close()                    { _ = closeJobs(j.id).await(j.task) }

func (j *jobs) Put(id int, key string, value blob.Blob) {
	j.gather(value)
	startPut(j.id, int32(id), key).must(j.task)
}

// Ended reads the outcome from one blob, because one copy costs less than a call for each field.
func (j *jobs) Ended() (driver.Outcome, bool) {
	description := endedJob(j.id).bytes(j.task)
	if description == nil {
		return driver.Outcome{}, false
	}
	first, header, _ := strings.Cut(string(description[sha256.Size:]), "\n")
	fields := strings.SplitN(first, " ", 4)
	number := func(index int) int {
		value, _ := strconv.Atoi(fields[index])
		return value
	}
	outcome := driver.Outcome{
		ID: number(0), Body: j.blobAt(number(2)),
		Result: crawl.Result{Status: number(1), Header: snapshot.Header(header), SHA256: [sha256.Size]byte(description)},
	}
	limit, isDownload := j.limits[outcome.ID]
	delete(j.limits, outcome.ID)
	switch failure := fields[3]; {
	case failure == "" && isDownload && outcome.Body != nil:
		decode(&outcome, limit)
	case failure == "":
	case isDownload:
		outcome.Err = downloadError(failure, outcome.Result.Status)
	case strings.Contains(failure, "limit exceeded for the day"):
		// The quota is the account's, so other workers can spend it without the directory's knowing.
		outcome.Err = crawl.QuotaSpent(time.Now())
	default:
		outcome.Err = errors.New(failure)
	}
	return outcome, true
}

// downloadError replaces workerd's words, which are the same for most faults and name no cause.
func downloadError(failure string, status int) error {
	switch {
	case failure == "timeout":
		return driver.ErrTimeout
	case failure == "too-large":
		return driver.ErrTooLarge
	case strings.Contains(failure, "Too many subrequests"):
		return driver.ErrNoRoom
	case status == 0:
		return driver.ErrClosed
	}
	return io.ErrUnexpectedEOF
}

// decodedBytes bounds a body that Go has to decode, and so to hold.
const decodedBytes = 8 << 20

// decode undoes what workerd has not, which is everything but exactly "gzip" and "br".
func decode(outcome *driver.Outcome, limit int) {
	codings := outcome.Result.Header.Get("content-encoding")
	if codings == "gzip" || codings == "br" || !coding.Encoded(codings) {
		return
	}
	limit = min(limit, decodedBytes)
	if outcome.Body.Len() > limit {
		outcome.Err = driver.ErrTooLarge
		return
	}
	var body []byte
	decoded, err := coding.Reader(bytes.NewReader(blob.Take(outcome.Body)), codings)
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	}
	if len(body) > limit {
		err = driver.ErrTooLarge
	}
	outcome.Body, outcome.Result.SHA256, outcome.Err = blob.Bytes(body), [sha256.Size]byte{}, err
}
