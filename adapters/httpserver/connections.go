package httpserver

import (
	"net"
	"net/http"
	"sync"
	"time"
)

const mostConnections = 2048

// connections bounds their number. At the limit the one that has waited longest
// for a request makes room, so that holding connections open locks nobody out.
type connections struct {
	most int

	mu      sync.Mutex
	open    int
	waiting map[net.Conn]wait
}

type wait struct {
	since time.Time
	first bool // no request has come yet
}

func newConnections(most int) *connections {
	return &connections{most: most, waiting: map[net.Conn]wait{}}
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateNew:
		c.waiting[conn] = wait{since: time.Now(), first: true}
		if c.open++; c.open > c.most {
			c.close(c.stalest())
		}
	case http.StateIdle:
		c.waiting[conn] = wait{since: time.Now()}
	case http.StateActive:
		delete(c.waiting, conn)
	case http.StateClosed, http.StateHijacked:
		delete(c.waiting, conn)
		c.open--
	}
}

func (c *connections) stalest() (stalest net.Conn) {
	for conn, w := range c.waiting {
		if stalest == nil || w.since.Before(c.waiting[stalest].since) {
			stalest = conn
		}
	}
	return stalest
}

// closeUnused ends the connections for whose first request Shutdown would wait five seconds.
func (c *connections) closeUnused() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn, w := range c.waiting {
		if w.first {
			c.close(conn)
		}
	}
}

func (c *connections) close(conn net.Conn) {
	delete(c.waiting, conn)
	go conn.Close() // closing TLS writes, and may wait
}
