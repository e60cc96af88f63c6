// Package chaos tests that replicas lose nothing. Three processes share one
// PostgreSQL and take duplicate, late and racing messages, edits and deletions
// while their model fails, they are killed, and the database crashes.
//
// It holds only tests. The long form takes 10,000 messages over 100 rooms:
//
//	. .ci/postgres
//	go test ./internal/chaos -v -full -seed 7
package chaos
