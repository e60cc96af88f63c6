package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/parley-dst/parley/adapters/sqlstore"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

func ExampleNewSQLite() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "parley")
	check(err)
	defer os.RemoveAll(dir)

	for _, text := range []string{"cuisine: thai", "people: 4"} { // The bot restarts in between.
		db, err := sql.Open("sqlite", filepath.Join(dir, "parley.db")) // import _ "modernc.org/sqlite"
		check(err)
		rooms, err := sqlstore.NewSQLite(ctx, db)
		check(err)
		tracker, err := middleware.New(outing, literal{}, middleware.Config{Store: rooms})
		check(err)

		check(tracker.Observe(ctx, state.Message{Room: "lunch", Speaker: "ann", Text: text}))
		snap, err := tracker.Sync(ctx, "lunch")
		check(err)
		fmt.Println(snap.Messages, snap.Goals[0].Slots["cuisine"].Value)

		check(tracker.Close(ctx))
		check(db.Close())
	}
	// Output:
	// 1 thai
	// 2 thai
}

func ExampleNewPostgres() {
	ctx := context.Background()
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL")) // import _ "github.com/jackc/pgx/v5/stdlib"
	check(err)
	defer db.Close()
	db.SetMaxIdleConns(10)
	rooms, err := sqlstore.NewPostgres(ctx, db)
	check(err)

	tracker, err := middleware.New(outing, literal{}, middleware.Config{Store: rooms})
	check(err)
	check(tracker.Close(ctx))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
