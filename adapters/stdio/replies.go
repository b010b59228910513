package stdio

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"oslens.invalid/oslens.git/adapters/internal/wire"
)

// Past these, reading waits for replies: a piped file is answered whole, in bounded memory.
const (
	mostPending      = 256
	mostPendingBytes = 4 << 20
)

// replies writes the output, and knows which requests still await theirs.
type replies struct {
	out     io.Writer
	traffic *slog.Logger

	mu           sync.Mutex
	changed      *sync.Cond
	pending      map[jsonrpc.ID]*pending
	pendingBytes int
	failure      error // of a write; nothing is awaited after it
}

type pending struct {
	size     int
	batch    *batch
	unwanted bool
}

type batch struct {
	waiting int
	replies [][]byte
}

func (b *batch) joined() []byte {
	return slices.Concat([]byte("["), bytes.Join(b.replies, []byte(",")), []byte("]"))
}

func newReplies(out io.Writer, traffic *slog.Logger) *replies {
	r := &replies{out: out, traffic: traffic, pending: map[jsonrpc.ID]*pending{}}
	r.changed = sync.NewCond(&r.mu)
	return r
}

func (r *replies) expect(request *jsonrpc.Request, from incoming) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if request.Method == "notifications/cancelled" {
		if cancelled := r.pending[cancelledID(request.Params)]; cancelled != nil {
			cancelled.unwanted = true
		}
	}
	if !request.IsCall() {
		return
	}
	// The SDK would drop a request whose id is in use, and scripts often number every request 1.
	for r.failure == nil && (r.pending[request.ID] != nil || len(r.pending) >= mostPending || r.pendingBytes > mostPendingBytes && from.size > 4096) {
		r.changed.Wait()
	}
	r.pending[request.ID] = &pending{size: from.size, batch: from.batch, unwanted: from.ours}
	r.pendingBytes += from.size
}

func cancelledID(params json.RawMessage) jsonrpc.ID {
	var cancellation struct {
		RequestID any `json:"requestId"`
	}
	decoder := json.NewDecoder(bytes.NewReader(params))
	decoder.UseNumber()
	_ = decoder.Decode(&cancellation) // a malformed one cancels nothing
	id, _ := jsonrpc.MakeID(cancellation.RequestID)
	return id
}

func (r *replies) waitForAll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.failure == nil && len(r.pending) > 0 {
		r.changed.Wait()
	}
}

func (r *replies) send(message jsonrpc.Message) error {
	encoded, err := wire.Encode(message)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && r.failure == nil {
		r.failure = err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		encoded = r.settle(response.ID, encoded)
	}
	if encoded != nil {
		r.write(encoded)
	}
	r.changed.Broadcast()
	return r.failure
}

// settle marks a request answered, and returns what is now due to be written.
func (r *replies) settle(id jsonrpc.ID, reply []byte) []byte {
	request := r.pending[id]
	if request == nil {
		return reply
	}
	delete(r.pending, id)
	r.pendingBytes -= request.size
	if request.unwanted {
		reply = nil
	}
	b := request.batch
	if b == nil {
		return reply
	}
	if reply != nil {
		b.replies = append(b.replies, reply)
	}
	if b.waiting--; b.waiting > 0 || len(b.replies) == 0 {
		return nil
	}
	return b.joined()
}

func (r *replies) refuse(refusal []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.write(refusal)
}

func (r *replies) write(encoded []byte) {
	if r.failure == nil {
		r.log("sent", encoded)
		_, r.failure = r.out.Write(append(encoded, '\n'))
	}
}

func (r *replies) log(direction string, text []byte) {
	if r.traffic != nil {
		r.traffic.Info(direction, "bytes", len(text), "start", string(text[:min(len(text), 2000)]))
	}
}
