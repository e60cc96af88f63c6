package chat

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

// A goroutine that outlived its jobs would fail synctest.Test.
func TestLanes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lanes Lanes
		release := make(chan struct{})
		lanes.Go("slow", func() { <-release })
		done := make([][]int, 10)
		for n := range 1000 {
			lanes.Go(fmt.Sprint("fast", n%10), func() { done[n%10] = append(done[n%10], n) })
		}
		all := lanes.Passed("")
		<-lanes.Passed("fast")
		for _, jobs := range done {
			assert.Len(t, jobs, 100)
			assert.True(t, slices.IsSorted(jobs))
		}
		synctest.Wait()
		select {
		case <-all:
			t.Error("passed while a job runs")
		default:
		}
		close(release)
		<-all
		synctest.Wait()
		assert.Empty(t, lanes.waiting)
	})
}
