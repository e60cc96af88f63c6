package output

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	terminalPace = 500 * time.Millisecond
	logPace      = 10 * time.Second
	barWidth     = 24
	eraseLine    = "\r\x1b[K"
)

// Progress shows how far a long run has come: as a bar on a terminal, and as a
// line every ten seconds elsewhere. A short run shows nothing. It is safe for
// concurrent use.
type Progress struct {
	w        io.Writer
	things   string
	terminal bool
	start    time.Time
	stop     chan struct{}
	running  sync.WaitGroup

	mu          sync.Mutex
	done, total int
	drawn       bool
}

// StartProgress starts to count things, such as "messages". Stop must follow.
func StartProgress(w io.Writer, things string, total int) *Progress {
	file, ok := w.(*os.File)
	p := &Progress{w: w, things: things, total: total, start: time.Now(), stop: make(chan struct{})}
	pace := logPace
	if p.terminal = ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"; p.terminal {
		pace = terminalPace
	}
	p.running.Go(func() {
		for tick := time.Tick(pace); ; {
			select {
			case <-tick:
				p.draw()
			case <-p.stop:
				return
			}
		}
	})
	return p
}

// Add counts things as done.
func (p *Progress) Add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done = min(p.done+n, p.total)
}

// Aside runs write with the count out of the way, and no other Aside running.
func (p *Progress) Aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.w, eraseLine)
		p.drawn = false
	}
	write()
}

// Stop takes the count off the screen.
func (p *Progress) Stop() {
	close(p.stop)
	p.running.Wait()
	p.Aside(func() {})
}

func (p *Progress) draw() {
	p.Aside(func() {
		status := fmt.Sprintf("%d of %d %s in %s", p.done, p.total, p.things, time.Since(p.start).Round(time.Second))
		if p.drawn = p.terminal; !p.terminal {
			fmt.Fprintln(p.w, status)
			return
		}
		filled := barWidth * p.done / max(p.total, 1)
		fmt.Fprintf(p.w, "[%-*s] %s", barWidth, strings.Repeat("=", filled), status)
	})
}
