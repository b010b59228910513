package mcpserver

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheReplyKeepsItsDistanceFromTheLastReport(t *testing.T) {
	for name, row := range map[string]struct {
		beforeReport, afterReport time.Duration
		reports                   int
		pause                     time.Duration
	}{
		"the report ends the call": {time.Second, 0, 1, replyGap},
		"the call goes on":         {time.Second, time.Second, 1, 0},
		"the call is over at once": {time.Millisecond, 0, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			reports := 0
			p := &progress{started: time.Now(), lastDone: -1, send: func(float64, float64, string) { reports++ }}
			time.Sleep(row.beforeReport)
			p.report(1, 1, "")
			time.Sleep(row.afterReport)
			finished := time.Now()
			p.stop()
			assert.Equal(t, row.pause, time.Since(finished), name)
			assert.Equal(t, row.reports, reports, name)
		})
	}
}
