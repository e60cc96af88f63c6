package pgtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Server is a PostgreSQL that one test has to itself, and so may crash.
type Server struct {
	// URL is the address of its database.
	URL string

	t    testing.TB
	dir  string
	port int
}

// NewServer starts a server on loopback, and removes it when the test ends.
func NewServer(t testing.TB) *Server {
	t.Helper()
	initdb := program(t, "initdb")
	s := &Server{t: t, port: freePort(t)}
	s.dir = strings.TrimSpace(s.run("mktemp", "-d", "/tmp/parley-postgres.XXXXXX"))
	t.Cleanup(func() { os.RemoveAll(s.dir) })

	password := rand.Text()
	passwordFile := filepath.Join(s.dir, "password")
	require.NoError(t, os.WriteFile(passwordFile, []byte(password), 0o644)) // The folder is private.
	s.run(initdb, "-D", s.data(), "-U", "parley", "-A", "password", "--pwfile", passwordFile, "-E", "UTF8", "--locale=C", "--no-sync")
	s.URL = fmt.Sprintf("postgres://parley:%s@127.0.0.1:%d/postgres?sslmode=disable", password, s.port)

	s.Start()
	t.Cleanup(func() { _ = s.stop().Run() }) // It may be down already.
	return s
}

// Start starts a server that has crashed, and waits for its recovery.
func (s *Server) Start() {
	s.t.Helper()
	s.run(program(s.t, "pg_ctl"), "start", "-w", "-D", s.data(), "-l", filepath.Join(s.dir, "log"),
		"-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k %s", s.port, s.dir))
}

// Crash stops the server at once, with no checkpoint and no word to its clients.
func (s *Server) Crash() {
	s.t.Helper()
	output, err := s.stop().CombinedOutput()
	require.NoError(s.t, err, "%s", output)
}

func (s *Server) stop() *exec.Cmd {
	return unprivileged(program(s.t, "pg_ctl"), "stop", "-m", "immediate", "-D", s.data())
}

func (s *Server) data() string { return filepath.Join(s.dir, "data") }

func (s *Server) run(words ...string) string {
	s.t.Helper()
	output, err := unprivileged(words...).CombinedOutput()
	require.NoError(s.t, err, "%s: %s", words[0], output)
	return string(output)
}

// unprivileged makes a command that does not run as root, which PostgreSQL refuses.
func unprivileged(words ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		words = append([]string{"runuser", "-u", "postgres", "--"}, words...)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = "/"
	return cmd
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
