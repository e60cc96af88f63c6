package chat

import (
	"strings"
	"sync"
	"sync/atomic"
)

// Lanes runs jobs in order within a lane, and lanes side by side. A lane has a
// goroutine only while it has jobs. The zero Lanes is ready for use.
type Lanes struct {
	mu      sync.Mutex
	waiting map[string][]func() // has a key for each running lane
}

// Go adds a job to a lane. It never waits.
func (l *Lanes) Go(lane string, job func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == nil {
		l.waiting = map[string][]func(){}
	}
	jobs, running := l.waiting[lane]
	if l.waiting[lane] = append(jobs, job); !running {
		go l.run(lane)
	}
}

func (l *Lanes) run(lane string) {
	for job := l.next(lane); job != nil; job = l.next(lane) {
		job()
	}
}

// next takes a lane's first job, or retires the lane if it has none.
func (l *Lanes) next(lane string) func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := l.waiting[lane]
	if len(jobs) == 0 {
		delete(l.waiting, lane)
		return nil
	}
	job := jobs[0]
	jobs[0], l.waiting[lane] = nil, jobs[1:]
	return job
}

// Passed returns a channel that closes once the lanes whose names start with
// prefix have finished the jobs that they hold now.
func (l *Lanes) Passed(prefix string) <-chan struct{} {
	passed := make(chan struct{})
	var left atomic.Int64
	left.Store(1)
	arrive := func() {
		if left.Add(-1) == 0 {
			close(passed)
		}
	}
	defer arrive()
	l.mu.Lock()
	defer l.mu.Unlock()
	for lane, jobs := range l.waiting {
		if strings.HasPrefix(lane, prefix) {
			left.Add(1)
			l.waiting[lane] = append(jobs, arrive)
		}
	}
	return passed
}
