package serve

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/channelbar/channelbar/internal/platform"
)

// work is one request, message or alarm, on its own goroutine. It holds its partition's turn except while it waits.
type work struct {
	host *host
	ctx  context.Context
	env  platform.Env
	// inside is nil outside any partition, and resets is its count when the turn was last taken.
	inside *partition
	resets int
	// atNextWait is called once, and atEnd when the work is over.
	atNextWait func()
	atEnd      []func()
}

// do runs the application, and gives what it panicked with or why its changes were not kept.
func (h *host) do(ctx context.Context, run func(*work)) (err error) {
	w := &work{host: h, ctx: ctx}
	w.env = platform.Env{
		Context: ctx, Now: time.Now, Blobs: blobs{w}, Cache: h.cache, Fetcher: fetcher{w}, Mailer: mailer{w},
		Limiter: h.limiter, Site: h.site, Partitions: w, MemoryUsage: h.memory.usage,
	}
	defer func() {
		cause := recover()
		if cause == http.ErrAbortHandler { //nolint:errorlint // a panic's value, not a wrapped error
			err = http.ErrAbortHandler
		} else if cause != nil {
			err = fmt.Errorf("%v", cause)
			h.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			if w.inside != nil {
				w.inside.reset()
			}
		}
		if failure := w.leave(); failure != nil {
			err = failure
		}
		w.pause()
		for _, end := range w.atEnd {
			end()
		}
	}()
	run(w)
	return nil
}

// Enter implements platform.Partitions.
func (w *work) Enter(name platform.Name) platform.Partition {
	if err := w.leave(); err != nil {
		panic(err)
	}
	w.inside = w.host.take(name)
	w.inside.turn.Lock()
	w.resets = w.inside.resets
	return entered{w.inside, w}
}

func (w *work) leave() error {
	p := w.inside
	if p == nil {
		return nil
	}
	w.inside = nil
	err := p.commit()
	p.turn.Unlock()
	w.host.giveBack(p)
	if err != nil {
		w.host.log.Error("rows could not be written", "partition", p.name.ID, "error", err)
	}
	return err
}

// Ask implements platform.Partitions.
func (w *work) Ask(to platform.Name, message string, body []byte) (answer []byte, err error) {
	w.outOfTurn(func() {
		err = w.host.do(w.host.ctx, func(asked *work) {
			asked.env.Partition = asked.Enter(to)
			answer = w.host.app.Receive(&asked.env, message, body)
		})
	})
	return answer, err
}

// commit keeps the turn. Like any failure of the rows, its own is a panic.
func (w *work) commit() {
	if w.inside == nil {
		return
	}
	err := w.inside.commit()
	w.resets = w.inside.resets
	if err != nil {
		panic(err)
	}
}

func (w *work) pause() {
	if release := w.atNextWait; release != nil {
		w.atNextWait = nil
		release()
	}
}

// outOfTurn commits, and lets others work in the partition until the call returns.
func (w *work) outOfTurn(wait func()) {
	w.pause()
	p := w.inside
	if p == nil {
		wait()
		return
	}
	w.commit()
	p.turn.Unlock()
	func() {
		defer p.turn.Lock()
		wait()
	}()
	// What this work still holds of the state is ahead of the rows.
	if w.resets != p.resets {
		w.resets = p.resets
		panic(errReset)
	}
}

// sleep returns after the time, if that is not negative, or sooner on the partition's Notify or a signal.
func (w *work) sleep(longest time.Duration, signal <-chan struct{}) {
	var notified <-chan struct{}
	if w.inside != nil {
		notified = w.inside.notified
	}
	var passed <-chan time.Time
	if longest >= 0 {
		passed = time.After(longest)
	}
	w.outOfTurn(func() {
		select {
		case <-notified:
		case <-signal:
		case <-passed:
		case <-w.ctx.Done():
		}
	})
}

// entered is a partition as one piece of work sees it.
type entered struct {
	*partition
	work *work
}

func (e entered) Wait(longest time.Duration) { e.work.sleep(longest, nil) }
