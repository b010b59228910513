package mcpserver

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressGap = 50 * time.Millisecond

// progress sends a call's reports: thinned, always growing, and none after the reply.
type progress struct {
	send func(done, total float64, message string)

	mu       sync.Mutex
	stopped  bool
	lastDone float64
	lastSent time.Time
}

func startProgress(ctx context.Context, session *mcp.ServerSession, params *mcp.CallToolParamsRaw) *progress {
	return &progress{lastDone: -1, send: func(done, total float64, message string) {
		if ctx.Err() == nil {
			// A client that has gone needs no progress.
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: params.GetProgressToken(), Progress: done, Total: total, Message: message,
			})
		}
	}}
}

func (p *progress) report(done, total float64, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	finite := !math.IsNaN(done+total) && !math.IsInf(done+total, 0)
	due := done == total || time.Since(p.lastSent) >= progressGap
	if finite && due && done > p.lastDone && !p.stopped {
		p.lastDone, p.lastSent = done, time.Now()
		p.send(done, total, message)
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
}
