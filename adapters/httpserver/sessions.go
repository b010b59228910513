package httpserver

import (
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Few clients say goodbye, so at a limit the stalest session makes room rather
// than the new one being refused. Its client is told 404 and opens another.
const (
	mostSessionsEach = 256
	mostSessions     = 1024
	sessionTimeout   = 30 * time.Minute
)

var errNoSession = errors.New("no such session; send initialize again")

// sessions ties each of the SDK's sessions to its agent, and bounds their number and age.
type sessions struct {
	server *mcp.Server

	mu    sync.Mutex
	byID  map[string]*session
	owned map[string]int
}

type session struct {
	sdk      *mcp.ServerSession
	owner    string
	busy     int
	lastUsed time.Time
	expiry   *time.Timer
}

func newSessions(server *mcp.Server) *sessions {
	return &sessions{server: server, byID: map[string]*session{}, owned: map[string]int{}}
}

func (ss *sessions) open(id, owner string) {
	s := &session{owner: owner, lastUsed: time.Now()}
	for candidate := range ss.server.Sessions() {
		if candidate.ID() == id {
			s.sdk = candidate
		}
	}
	if s.sdk == nil {
		return
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if ss.owned[owner] >= mostSessionsEach {
		ss.evict(owner)
	} else if len(ss.byID) >= mostSessions {
		ss.evict(ss.largestOwner())
	}
	s.expiry = time.AfterFunc(sessionTimeout, func() { ss.forget(id) })
	ss.byID[id] = s
	ss.owned[owner]++
}

func (ss *sessions) largestOwner() (largest string) {
	for owner, count := range ss.owned {
		if count > ss.owned[largest] {
			largest = owner
		}
	}
	return largest
}

func (ss *sessions) evict(owner string) {
	var stalest *session
	var stalestID string
	for id, s := range ss.byID {
		if s.owner == owner && (stalest == nil || s.staler(stalest)) {
			stalest, stalestID = s, id
		}
	}
	ss.remove(stalestID)
}

func (s *session) staler(other *session) bool {
	if s.busy != other.busy {
		return s.busy < other.busy
	}
	return s.lastUsed.Before(other.lastUsed)
}

// use marks a session busy until done is called.
func (ss *sessions) use(id, identity string) (done func(), err error) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s := ss.byID[id]
	switch {
	case s == nil:
		return nil, errNoSession
	case s.owner != identity:
		return nil, errForeignSession
	}
	s.busy++
	s.lastUsed = time.Now()
	s.expiry.Reset(sessionTimeout)
	return func() {
		ss.mu.Lock()
		defer ss.mu.Unlock()
		s.busy--
	}, nil
}

func (ss *sessions) forget(id string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.remove(id)
}

func (ss *sessions) remove(id string) {
	s := ss.byID[id]
	if s == nil {
		return
	}
	delete(ss.byID, id)
	if ss.owned[s.owner]--; ss.owned[s.owner] == 0 {
		delete(ss.owned, s.owner)
	}
	s.expiry.Stop()
	go s.sdk.Close() // it waits for the session's calls
}

func (ss *sessions) close() {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for id := range ss.byID {
		ss.remove(id)
	}
}
