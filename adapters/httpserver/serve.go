package httpserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	headerTimeout   = 5 * time.Second
	idleTimeout     = 2 * time.Minute
	largestHeaders  = 32 << 10
	mostConnections = 2048
	lastRequests    = 100 * time.Millisecond
)

// Serve serves on listener until ctx is done, then drains for at most the given time.
func (h *Handler) Serve(ctx context.Context, listener net.Listener, drain time.Duration, log *slog.Logger) error {
	connections := &connections{idleSince: map[net.Conn]time.Time{}}
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    largestHeaders,
		ConnState:         connections.track,
		// Strangers can cause these at will, failed TLS handshakes above all.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	log.Info("draining", "deadline", drain)
	end := time.Now().Add(drain)
	deadline, cancel := context.WithDeadline(context.WithoutCancel(ctx), end)
	defer cancel()
	h.Drain(deadline)
	// Shutdown closes idle connections at once, and would reset a request already
	// on its way in one. So stop accepting, and give those a moment to arrive.
	_ = listener.Close()
	<-failed
	time.Sleep(lastRequests)
	lastReplies, cancel := context.WithDeadline(context.WithoutCancel(ctx), end.Add(time.Second))
	defer cancel()
	_ = server.Shutdown(lastReplies) // whoever is left is too slow to wait for
	_ = server.Close()
	return nil
}

// connections bounds their number. At the limit the one that has waited longest
// for a request makes room, so that holding connections open locks nobody out.
type connections struct {
	mu        sync.Mutex
	open      int
	idleSince map[net.Conn]time.Time
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateNew:
		c.idleSince[conn] = time.Now()
		if c.open++; c.open > mostConnections {
			c.closeStalest()
		}
	case http.StateIdle:
		c.idleSince[conn] = time.Now()
	case http.StateActive:
		delete(c.idleSince, conn)
	case http.StateClosed, http.StateHijacked:
		delete(c.idleSince, conn)
		c.open--
	}
}

func (c *connections) closeStalest() {
	var stalest net.Conn
	for conn, since := range c.idleSince {
		if stalest == nil || since.Before(c.idleSince[stalest]) {
			stalest = conn
		}
	}
	delete(c.idleSince, stalest)
	go stalest.Close() // closing TLS writes, and may wait
}
