package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/pgtest"
)

const replicas = 3

// cluster is the database and the processes. Only call may be used off the test's goroutine.
type cluster struct {
	t         *testing.T
	database  *pgtest.Server
	bookings  string // A file.
	processes [replicas]*exec.Cmd
	addresses [replicas]atomic.Value
	client    *http.Client
	retries   atomic.Int64
}

// newCluster starts all replicas at once, on an empty database.
func newCluster(t *testing.T) *cluster {
	c := &cluster{
		t:        t,
		database: pgtest.NewServer(t),
		bookings: filepath.Join(t.TempDir(), "bookings"),
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}},
	}
	var starting []func()
	for i := range replicas {
		starting = append(starting, c.start(i))
		t.Cleanup(func() { c.kill(i) })
	}
	for _, wait := range starting {
		wait()
	}
	return c
}

func (c *cluster) start(i int) (waitUntilListening func()) {
	self, err := os.Executable()
	require.NoError(c.t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), storeVariable+"="+c.database.URL, bookingsVariable+"="+c.bookings, "GORACE=halt_on_error=1")
	cmd.Stderr = os.Stderr
	_, err = cmd.StdinPipe()
	require.NoError(c.t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(c.t, err)
	require.NoError(c.t, cmd.Start())
	c.processes[i] = cmd
	return func() {
		var address string
		_, err := fmt.Fscanln(stdout, &address)
		require.NoError(c.t, err, "replica %d did not start", i)
		c.addresses[i].Store(address)
	}
}

// kill sends SIGKILL, and fails the test if the replica had ended by itself.
func (c *cluster) kill(i int) {
	cmd := c.processes[i]
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	require.False(c.t, cmd.ProcessState.Exited(), "replica %d: %s", i, cmd.ProcessState)
}

// call posts to the replica that pick chooses, as often as it takes to be acknowledged.
func (c *cluster) call(ctx context.Context, pick func() int, path string, request, result any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	_, err = backoff.Retry(ctx,
		func() (any, error) { return nil, c.post(ctx, pick(), path, body, result) },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)),
		backoff.WithMaxElapsedTime(2*time.Minute),
		backoff.WithNotify(func(error, time.Duration) { c.retries.Add(1) }))
	return err
}

func (c *cluster) post(ctx context.Context, i int, path string, body []byte, result any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprint("http://", c.addresses[i].Load(), path), bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("replica %d: %s", i, answer)
	}
	return json.Unmarshal(answer, result)
}
