package sqlstore

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestBatcher(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var served [][]string
		proceed := make(chan struct{})
		b := batcher[string, string]{serve: func(ctx context.Context, requests []string) ([]string, error) {
			served = append(served, requests)
			select {
			case <-proceed:
				return requests, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}}
		answers := make(chan string, 1)
		call := func(request string) (giveUp func()) {
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				if answer, err := b.do(ctx, request); err == nil {
					answers <- answer
				}
			}()
			synctest.Wait()
			return func() { cancel(); synctest.Wait() }
		}

		giveUpFirst := call("stuck")
		giveUpSecond := call("impatient")
		call("patient")
		giveUpFirst()
		assert.Equal(t, [][]string{{"stuck"}, {"impatient", "patient"}}, served,
			"a batch that all callers left is abandoned, and those who queued behind it are served together")

		giveUpSecond()
		close(proceed)
		assert.Equal(t, "patient", <-answers, "one caller's cancellation does not fail another")
	})
}
