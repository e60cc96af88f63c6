package sqlstore

import (
	"context"
	"errors"
	"fmt"
)

// FormatVersion is the newest format of stored data that this package knows.
// It covers the tables and what a tracker writes in them.
const FormatVersion = 1

// ErrNewerFormat reports a database that a later version of Parley has written.
var ErrNewerFormat = errors.New("the database was written by a newer version of Parley")

// migration tells how an engine brings a database to FormatVersion.
type migration struct {
	// stamped is a query that returns a row if the table parley_format exists.
	stamped string
	// lock keeps other migrations out until the transaction ends. It is empty
	// if transactions already exclude each other.
	lock string
	// steps[n] is the script that leads from version n to the next.
	steps [FormatVersion]string
}

// run migrates in one transaction. A database that is up to date is only read,
// so that it takes neither a lock nor the right to create tables.
func (m migration) run(ctx context.Context, db *database, e engine) error {
	return retry(ctx, e.busy, func() error {
		if version, err := m.version(db.session(ctx)); err != nil || version == FormatVersion {
			return err
		}
		return e.write(ctx, m.upgrade)
	})
}

func (m migration) upgrade(tx session) error {
	if m.lock != "" {
		if err := tx.exec(m.lock); err != nil {
			return err
		}
	}
	version, err := m.version(tx) // Another replica may have come first.
	if err != nil {
		return err
	}
	for ; version < FormatVersion; version++ {
		if err := tx.exec(m.steps[version]); err != nil {
			return fmt.Errorf("migrate to format %d: %w", version+1, err)
		}
	}
	return tx.exec(`UPDATE parley_format SET version = $1`, version)
}

// version returns 0 for a database that has none of the tables.
func (m migration) version(q session) (version int, err error) {
	if stamped, err := q.row(m.stamped, nil, new(int)); err != nil || !stamped {
		return 0, err
	}
	switch _, err := q.row(`SELECT version FROM parley_format`, nil, &version); {
	case err != nil:
		return 0, err
	case version < 1:
		return 0, errors.New("the table parley_format is damaged: it holds no version")
	case version > FormatVersion:
		return 0, fmt.Errorf("%w: it has format %d, and this version reads up to %d", ErrNewerFormat, version, FormatVersion)
	}
	return version, nil
}
