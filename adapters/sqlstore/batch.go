package sqlstore

import (
	"context"
	"runtime"
	"sync"
)

// maxBatch caps the requests that are served together.
const maxBatch = 256

// batcher serves together the requests that arrive while it is busy, so that
// they share a round trip and a commit. It never waits for a batch to fill.
// Its goroutine lives only while there are requests.
type batcher[Request, Result any] struct {
	// serve returns a result for each request, or fails them all.
	serve func(context.Context, []Request) ([]Result, error)

	mu sync.Mutex
	// queue's first batch is the one being served.
	queue []*batch[Request, Result]
}

type batch[Request, Result any] struct {
	// ctx ends when every caller has gone, so that no caller can fail the others.
	ctx     context.Context
	cancel  context.CancelFunc
	callers int
	// closed means that the batch takes no more requests.
	closed   bool
	requests []Request

	done    chan struct{}
	results []Result
	err     error
}

// do waits for the request's result. If ctx ends first, the request may still be served.
func (b *batcher[Request, Result]) do(ctx context.Context, request Request) (result Result, err error) {
	joined, place := b.join(request)
	select {
	case <-joined.done:
		if joined.err != nil {
			return result, joined.err
		}
		return joined.results[place], nil
	case <-ctx.Done():
		b.leave(joined)
		return result, context.Cause(ctx)
	}
}

func (b *batcher[Request, Result]) join(request Request) (joined *batch[Request, Result], place int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.queue) == 0 {
		go b.drain()
	}
	if len(b.queue) == 0 || b.queue[len(b.queue)-1].closed {
		ctx, cancel := context.WithCancel(context.Background())
		b.queue = append(b.queue, &batch[Request, Result]{ctx: ctx, cancel: cancel, done: make(chan struct{})})
	}
	joined = b.queue[len(b.queue)-1]
	joined.requests = append(joined.requests, request)
	joined.callers++
	joined.closed = len(joined.requests) == maxBatch
	return joined, len(joined.requests) - 1
}

func (b *batcher[Request, Result]) leave(joined *batch[Request, Result]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if joined.callers--; joined.callers == 0 {
		joined.closed = true
		joined.cancel()
	}
}

func (b *batcher[Request, Result]) drain() {
	for more := true; more; {
		runtime.Gosched() // Callers that are ready to run get to join.
		b.mu.Lock()
		next := b.queue[0]
		next.closed = true
		b.mu.Unlock()

		next.results, next.err = b.serve(next.ctx, next.requests)
		next.cancel()

		b.mu.Lock()
		b.queue[0], b.queue = nil, b.queue[1:]
		more = len(b.queue) > 0
		b.mu.Unlock()
		close(next.done)
	}
}
