// Package inorder spreads work over goroutines where the host has any use for them.
package inorder

import (
	"iter"
	"sync"
)

// Map yields work's result for each item, in order. Each worker runs at most so many items ahead.
// With no workers it starts no goroutine, as the worker's platform requires.
func Map[Item, Result any](items []Item, workers, ahead int, work func(Item) Result) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		if workers == 0 {
			for _, item := range items {
				if !yield(work(item)) {
					return
				}
			}
			return
		}
		var running sync.WaitGroup
		defer running.Wait()
		jobs := make(chan func(), ahead*workers)
		defer close(jobs)
		for range workers {
			running.Go(func() {
				for job := range jobs {
					job()
				}
			})
		}
		var started []chan Result
		for left := items; len(left)+len(started) > 0; started = started[1:] {
			for ; len(left) > 0 && len(started) < cap(jobs); left = left[1:] {
				item, result := left[0], make(chan Result, 1)
				started = append(started, result)
				jobs <- func() { result <- work(item) }
			}
			if !yield(<-started[0]) {
				return
			}
		}
	}
}
