// Package parallel distributes many small jobs across CPUs.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers limits the memory that per-worker state uses on a machine with many CPUs.
const maxWorkers = 8

// Workers calls work for each index below n, and returns the state of each worker.
// Each worker receives its indexes in ascending order.
func Workers[W any](n int, newWorker func() W, work func(W, int)) []W {
	workers := make([]W, max(1, min(n, runtime.GOMAXPROCS(0), maxWorkers)))
	run(len(workers), n, func(w int) func(int) {
		workers[w] = newWorker()
		return func(i int) { work(workers[w], i) }
	})
	return workers
}

// Map returns the result of work for each item, in the items' order.
func Map[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	run(min(len(items), runtime.GOMAXPROCS(0)), len(items), func(int) func(int) {
		return func(i int) { results[i] = work(items[i]) }
	})
	return results
}

// Each calls work for each index below n, until a call fails or ctx is done.
// Workers take batches of adjacent indexes, which often read the same data.
func Each(ctx context.Context, n int, work func(i int) error) error {
	batch := min(n/64+1, 64)
	failures := make([]error, min(n, runtime.GOMAXPROCS(0)))
	var failed atomic.Bool
	run(len(failures), (n+batch-1)/batch, func(w int) func(int) {
		return func(job int) {
			for i := job * batch; i < min((job+1)*batch, n) && !failed.Load(); i++ {
				if failures[w] = cmp.Or(ctx.Err(), work(i)); failures[w] != nil {
					failed.Store(true)
				}
			}
		}
	})
	return cmp.Or(failures...)
}

// run uses the calling goroutine as the first worker, so a single job starts no goroutine.
func run(workers, jobs int, start func(worker int) (do func(job int))) {
	var next atomic.Int64
	work := func(w int) {
		do := start(w)
		for i := int(next.Add(1)) - 1; i < jobs; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var others sync.WaitGroup
	for w := 1; w < workers; w++ {
		others.Go(func() { work(w) })
	}
	if workers > 0 {
		work(0)
	}
	others.Wait()
}
