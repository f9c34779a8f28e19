package driver

import (
	"errors"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/blob"
)

const (
	// mostTries allows for a second try that meets another connection which the server has closed.
	mostTries = 3
	// scratchBytes is the largest body that is copied into a buffer that is used again.
	scratchBytes = 1 << 20
)

type download struct {
	fetch crawl.Fetch
	tries int
}

func (r *Run) startDownload(d *download) {
	r.Room.Fetches--
	r.lastJob++
	d.tries++
	r.downloads[r.lastJob] = d
	r.Jobs.Download(r.lastJob, d.fetch)
}

func (r *Run) cancelDownloads() {
	for job, d := range r.downloads {
		delete(r.downloads, job)
		r.Crawler().Fetched(r.Now(), crawl.Result{ID: d.fetch.ID, Failure: crawl.Cancelled})
	}
}

func (r *Run) deliver(d *download, outcome Outcome) {
	err := outcome.Err
	if errors.Is(err, ErrClosed) && d.tries < mostTries {
		if r.Room.Fetches > 0 {
			r.startDownload(d)
			return
		}
		// It is left to the next run, unless this one has got nowhere, as the next might not either.
		if r.answered {
			err = ErrNoRoom
		}
	}
	if errors.Is(err, ErrNoRoom) {
		r.Room.Fetches = 0
	} else {
		r.answered = true
	}
	result := outcome.Result
	if err != nil {
		result = crawl.Result{Status: result.Status, Header: result.Header}
		result.Failure, result.Detail = failureOf(err)
	}
	result.ID = d.fetch.ID
	switch body := outcome.Body; {
	case body == nil:
	case err != nil:
		body.Release()
	case d.fetch.MayHold && body.Len() >= crawl.HoldFrom && (body.Len() > r.MaxScan || hasNoLinks(result.Header.Get("content-type"))):
		r.held[result.ID], result.Held = body, body.Len()
	case body.Len() <= scratchBytes:
		r.scratch = body.AppendTo(r.scratch[:0])
		result.Body = r.scratch
		body.Release()
	default:
		result.Body, result.Given = blob.Take(body), true
	}
	r.downloaded += len(result.Body)
	r.Crawler().Fetched(r.Now(), result)
}

func hasNoLinks(contentType string) bool {
	kind := strings.ToLower(contentType)
	return kind != "" && !strings.Contains(kind, "html") && !strings.Contains(kind, "xml") && !strings.Contains(kind, "css")
}

func (r *Run) release(fetchID int) {
	if body := r.held[fetchID]; body != nil {
		body.Release()
		delete(r.held, fetchID)
	}
}
