package httpserver

import (
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	writeTimeout  = 30 * time.Second
	discardTime   = time.Second
	mostDiscarded = 8 * largestBody
)

// response keeps a slow or silent peer from holding its request open. It bounds
// each write, where a deadline on the whole reply would cut off long calls.
// Deadlines fail only where there is no peer, as in a test recorder.
type response struct {
	http.ResponseWriter
	control  *http.ResponseController
	draining *atomic.Bool
	// unread is set while a body stands between this request and the connection's next.
	unread  bool
	started bool
}

func newResponse(w http.ResponseWriter, r *http.Request, draining *atomic.Bool) *response {
	return &response{ResponseWriter: w, control: http.NewResponseController(w), draining: draining, unread: r.ProtoMajor == 1 && r.ContentLength != 0}
}

func (w *response) beforeWrite() {
	if !w.started && (w.unread || w.draining.Load()) {
		w.Header().Set("Connection", "close")
	}
	w.started = true
	_ = w.control.SetWriteDeadline(time.Now().Add(writeTimeout))
}

func (w *response) WriteHeader(status int) {
	w.beforeWrite()
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(data []byte) (int, error) {
	w.beforeWrite()
	return w.ResponseWriter.Write(data)
}

// FlushError lifts the deadline, which under HTTP/2 would end a stream that is only waiting for its call.
func (w *response) FlushError() error {
	w.beforeWrite()
	err := w.control.Flush()
	if err == nil {
		_ = w.control.SetWriteDeadline(time.Time{})
	}
	return err
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// discardUnread sends a refusal, then takes in the rest of the body for a moment:
// many clients read nothing until they have sent it all, and would see only a reset.
func (w *response) discardUnread(r *http.Request) {
	if w.unread && w.FlushError() == nil {
		_ = w.control.SetReadDeadline(time.Now().Add(discardTime))
		_, _ = io.CopyN(io.Discard, r.Body, mostDiscarded)
	}
}
