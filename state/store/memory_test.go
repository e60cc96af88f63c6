package store_test

import (
	"testing"

	"github.com/parley-dst/parley/state/store"
	"github.com/parley-dst/parley/state/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.NewMemory() })
}
