package device

import (
	"context"
	"errors"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

const (
	statusFound    = 302
	statusNotFound = 404
	// maxArrived bounds the bodies that wait for the crawl to follow their redirects.
	maxArrived = 16
	// whenFull is how long a crawl waits for the browser to have room again.
	whenFull = time.Hour
)

var failures = map[string]error{
	"unreadable": driver.ErrUnreadable, "timeout": driver.ErrTimeout, "too-large": driver.ErrTooLarge,
	"network": errors.New("the browser could not reach it"),
}

// Jobs implements driver.Jobs for one run.
type Jobs struct {
	ctx     context.Context
	timeout time.Duration
	folder  *Folder
	aborter js.Value

	ended []driver.Outcome
	news  chan struct{}
	// arrived has the answers that the browser got by following a redirect, by the URL that gave them.
	arrived map[string]driver.Outcome
}

// NewJobs makes the jobs for a run that lasts as long as the context. The folder may be nil.
func NewJobs(ctx context.Context, timeout time.Duration, folder *Folder) *Jobs {
	j := &Jobs{
		ctx: ctx, timeout: timeout, folder: folder, aborter: js.Global().Get("AbortController").New(),
		news: make(chan struct{}, 1), arrived: map[string]driver.Outcome{},
	}
	context.AfterFunc(ctx, func() { j.aborter.Call("abort") })
	return j
}

func (j *Jobs) end(id int, outcome driver.Outcome) {
	outcome.ID = id
	j.ended = append(j.ended, outcome)
	select {
	case j.news <- struct{}{}:
	default:
	}
}

// Ended implements driver.Jobs.
func (j *Jobs) Ended() (outcome driver.Outcome, ok bool) {
	if len(j.ended) == 0 {
		return outcome, false
	}
	outcome, j.ended[0], j.ended = j.ended[0], outcome, j.ended[1:]
	return outcome, true
}

// Wait implements driver.Jobs.
func (j *Jobs) Wait(patience time.Duration) {
	var timer <-chan time.Time
	if patience != driver.Forever {
		timer = time.After(patience)
	}
	select {
	case <-j.news:
	case <-timer:
	case <-j.ctx.Done():
	}
}

// Download implements driver.Jobs.
func (j *Jobs) Download(id int, fetch crawl.Fetch) {
	if outcome, found := j.arrived[fetch.URL]; found {
		delete(j.arrived, fetch.URL)
		j.end(id, outcome)
		return
	}
	if !j.folder.answers(fetch.URL) {
		glue.Call("download", j.wanted(fetch), j.receiver(id))
		return
	}
	switch file, movedTo := j.folder.find(fetch.URL); {
	case file.Truthy():
		glue.Call("fromFile", file, fetch.MaxBytes, j.receiver(id))
	case movedTo != "":
		j.end(id, redirect(movedTo))
	default:
		j.end(id, driver.Outcome{Result: crawl.Result{Status: statusNotFound}})
	}
}

func (j *Jobs) wanted(fetch crawl.Fetch) map[string]any {
	var validators []any
	for _, name := range []string{"if-none-match", "if-modified-since"} {
		if value := fetch.Header.Get(name); value != "" {
			validators = append(validators, []any{name, value})
		}
	}
	accept := fetch.Header.Get("accept")
	if longestWithoutPreflight := 128; len(accept) > longestWithoutPreflight {
		accept = accept[:max(0, strings.LastIndexByte(accept[:longestWithoutPreflight-len(",*/*;q=0.1")], ','))] + ",*/*;q=0.1"
	}
	return map[string]any{
		"url": fetch.URL, "validators": validators, "accept": accept, "referrer": fetch.Header.Get("referer"),
		"maxBytes": fetch.MaxBytes, "timeoutMs": j.timeout.Milliseconds(), "signal": j.aborter.Get("signal"),
	}
}

func (j *Jobs) receiver(id int) (receive js.Func) {
	receive = js.FuncOf(func(_ js.Value, args []js.Value) any {
		receive.Release()
		outcome := outcomeOf(args[0])
		// The steps between are hidden, so the whole way counts as one redirect.
		if movedTo := args[0].Get("movedTo"); movedTo.Truthy() {
			if len(j.arrived) == maxArrived {
				clear(j.arrived)
			}
			target, _ := weburl.Parse(movedTo.String())
			j.arrived[target.WithoutFragment().String()], outcome = outcome, redirect(movedTo.String())
		}
		j.end(id, outcome)
		return nil
	})
	return receive
}

func redirect(target string) driver.Outcome {
	return driver.Outcome{Result: crawl.Result{Status: statusFound, Header: snapshot.Header("").With("location", target)}}
}

func outcomeOf(downloaded js.Value) (outcome driver.Outcome) {
	if status := downloaded.Get("status"); status.Truthy() {
		outcome.Result.Status = status.Int()
		for lines := strings.Split(downloaded.Get("headers").String(), "\n"); len(lines) > 1; lines = lines[2:] {
			outcome.Result.Header = outcome.Result.Header.With(lines[0], lines[1])
		}
	}
	if failure := downloaded.Get("failure"); failure.Truthy() {
		outcome.Err = failures[failure.String()]
		return outcome
	}
	outcome.Result.Body = ui.GoBytes(downloaded.Get("body"))
	if sum := downloaded.Get("sha256"); sum.Truthy() {
		js.CopyBytesToGo(outcome.Result.SHA256[:], sum)
	}
	return outcome
}

// Get implements driver.Jobs.
func (j *Jobs) Get(id int, key string) {
	go func() {
		value, err := Store("").Get(key)
		j.end(id, driver.Outcome{Body: blob.Bytes(value), Err: err})
	}()
}

// Put implements driver.Jobs.
func (j *Jobs) Put(id int, key string, value blob.Blob) {
	go func() {
		err := Store("").Put(key, blob.Take(value))
		if errors.Is(err, ErrFull) {
			err = &crawl.Wait{Until: time.Now().Add(whenFull), Why: "The browser has no more room for this site.", Full: true}
		}
		j.end(id, driver.Outcome{Err: err})
	}()
}

// Delete implements driver.Jobs.
func (j *Jobs) Delete(id int, key string) {
	go func() { j.end(id, driver.Outcome{Err: Store("").Delete(key)}) }()
}
