package auditlog

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/policy"
)

const blankRecord = `{"version":1,"time":"0001-01-01T00:00:00.000Z","agent":"","tool":"","arguments":null,"outcome":"","duration_ms":0,"peer":""}` + "\n"

func TestTheFormat(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, New(&out).Write(policy.Record{
		Time:   time.Date(2026, 3, 4, 7, 6, 7, 8e6, time.FixedZone("", 7200)),
		Caller: policy.Caller{Agent: "a", Issuer: "i", Scopes: []string{"s"}, Peer: "p", TraceID: "id"},
		Tool:   "t", Arguments: json.RawMessage("{\n\"pid\": 1}"), Outcome: policy.OutcomeDenied, Reason: "r", Duration: 1500 * time.Microsecond, Count: 2,
	}))
	const want = `{"version":1,"time":"2026-03-04T05:06:07.008Z","agent":"a","issuer":"i","tool":"t","arguments":{"pid":1},` +
		`"outcome":"denied","reason":"r","duration_ms":1.5,"peer":"p","trace_id":"id","count":2}`
	assert.Equal(t, []string{want, ""}, strings.Split(out.String(), "\n"))
}

func TestACallersTextStaysText(t *testing.T) {
	const name = "é\n\x1b[2J\u009b\u202e\U000e0041\"}"
	var out bytes.Buffer
	require.NoError(t, New(&out).Write(policy.Record{Tool: name}))
	assert.Regexp(t, `^[ -~é]+\n$`, out.String())
	var decoded line
	require.NoError(t, json.Unmarshal(out.Bytes(), &decoded))
	assert.Equal(t, name, decoded.Tool)
}

type smallDisk struct {
	bytes.Buffer
	room int
}

func (d *smallDisk) Write(data []byte) (int, error) {
	written, _ := d.Buffer.Write(data[:min(len(data), d.room-d.Len())])
	if written < len(data) {
		return written, io.ErrShortWrite
	}
	return written, nil
}

func TestARecordCutShortSpoilsNoOther(t *testing.T) {
	disk := &smallDisk{room: 10}
	log := New(disk)
	require.Error(t, log.Write(policy.Record{}))
	require.Error(t, log.Write(policy.Record{}))
	disk.room = 1000
	require.NoError(t, log.Write(policy.Record{}))
	require.NoError(t, log.Write(policy.Record{}))
	assert.Equal(t, blankRecord[:10]+"\n"+blankRecord+blankRecord, disk.String())
}

func TestOpenAppendsToWhatIsThere(t *testing.T) {
	for name, c := range map[string]struct {
		before, kept string
		rotate       bool
	}{
		"whole lines":                {"{}\n", "{}\n", false},
		"a torn line":                {"{", "{\n", false},
		"a torn line, since rotated": {"{", "", true},
	} {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		require.NoError(t, os.WriteFile(path, []byte(c.before), 0o600))
		log, err := Open(path)
		require.NoError(t, err)
		if c.rotate {
			require.NoError(t, os.Truncate(path, 0))
		}
		require.NoError(t, log.Write(policy.Record{}))
		require.NoError(t, log.Close())
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, c.kept+blankRecord, string(after), name)
	}
	_, err := Open(filepath.Join(t.TempDir(), "absent", "audit.jsonl"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
