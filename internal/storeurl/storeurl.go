// Package storeurl opens the store that a command's --store flag names. It
// links both database drivers.
package storeurl

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // Registers the driver "sqlite".

	"github.com/parley-dst/parley/adapters/sqlstore"
	"github.com/parley-dst/parley/state/store"
)

const (
	// idleConns is as many connections as a store uses at once.
	idleConns = 10
	// connectTimeout applies if the URL has no connect_timeout.
	connectTimeout = 10 * time.Second
)

// Open opens "sqlite:FILE" or "postgres://…", creating the file and the tables
// if need be. Close the closer after the store's last use. Errors never show a
// password.
func Open(ctx context.Context, address string) (store.Store, io.Closer, error) {
	return open(ctx, address, true)
}

// OpenExisting is like [Open] but refuses a SQLite file that does not exist,
// so that a mistyped name is not taken for a store with no rooms.
func OpenExisting(ctx context.Context, address string) (store.Store, io.Closer, error) {
	return open(ctx, address, false)
}

func open(ctx context.Context, address string, create bool) (store.Store, io.Closer, error) {
	var (
		db       *sql.DB
		name     string
		newStore func(context.Context, *sql.DB) (*sqlstore.Store, error)
		err      error
	)
	switch scheme, rest, _ := strings.Cut(address, ":"); {
	case scheme == "sqlite":
		name, newStore = strings.TrimPrefix(rest, "//"), sqlstore.NewSQLite
		db, err = openSQLite(name, create)
	case (scheme == "postgres" || scheme == "postgresql") && strings.HasPrefix(rest, "//"):
		newStore = sqlstore.NewPostgres
		db, name, err = openPostgres(address)
	default:
		// The address is not repeated: it may hold a password anywhere.
		err = errors.New("the store must be sqlite:FILE or postgres://USER@HOST/DATABASE")
	}
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxIdleConns(idleConns)
	s, err := newStore(ctx, db)
	if err != nil {
		db.Close()
		return nil, nil, fmt.Errorf("store %s: %w", name, err)
	}
	return s, db, nil
}

func openSQLite(path string, create bool) (*sql.DB, error) {
	if path == "" || path == ":memory:" {
		return nil, errors.New("the store needs a file name, as in sqlite:parley.db")
	}
	if err := ensureFile(path, create); err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// As a URI, a name keeps any "?" or "%". On Windows it gains a leading slash.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return sql.Open("sqlite", uri.String())
}

// ensureFile gives the reasons that SQLite leaves out of "unable to open", and
// makes a new file private, as it will hold people's messages.
func ensureFile(path string, create bool) error {
	// A file that exists is not opened: closing it would drop this process's locks on it.
	info, err := os.Stat(path)
	switch {
	case create && errors.Is(err, fs.ErrNotExist):
		file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a directory", path)
	}
	return err
}

// openPostgres also returns a name for the database that is safe to print.
func openPostgres(address string) (*sql.DB, string, error) {
	// An unescaped "/", "?" or "#" in a password spills it into parts that errors show.
	_, rest, _ := strings.Cut(address, "//")
	userinfo := rest[:max(strings.LastIndex(rest, "@"), 0)]
	if strings.Contains(userinfo, ":") && strings.ContainsAny(userinfo, "/?#@") {
		return nil, "", errors.New("the PostgreSQL URL is ambiguous: write / ? # and @ in a password or option as %2F %3F %23 and %40")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil { // pgx hides the password in its error only as best it can.
		return nil, "", errors.New("the PostgreSQL URL is not valid: check its port, its options, and that any % in the password is written %25")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	return stdlib.OpenDB(*config), fmt.Sprintf("%s:%d/%s", config.Host, config.Port, config.Database), nil
}
