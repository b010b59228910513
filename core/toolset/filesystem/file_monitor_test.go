package filesystem

import (
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/mock/gomock"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/core/host/hostmock"
	"oslens.invalid/oslens.git/core/tool"
	"oslens.invalid/oslens.git/core/tool/tooltest"
)

type polled struct {
	size    int64
	inode   uint64
	changed int64
	err     error
}

func monitorOf(t *testing.T, polls ...polled) tool.Tool {
	t.Helper()
	metadata := hostmock.NewMockMetadataSource(gomock.NewController(t))
	for _, p := range polls {
		state := host.FileState{Path: "/logs/app", SizeBytes: p.size, ID: host.FileID{Inode: p.inode}, ChangedAt: time.Unix(p.changed, 0)}
		metadata.EXPECT().Stat(gomock.Any(), "app").Return(state, p.err)
	}
	return fileMonitor(metadata)
}

func TestEachKindOfChangeIsAnEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, gone := time.Now(), polled{err: fs.ErrNotExist}
		history := tooltest.Call[fileHistory](t, monitorOf(t,
			polled{size: 100}, polled{size: 100}, polled{size: 900}, polled{size: 5}, polled{size: 5, changed: 1},
			polled{size: 50, inode: 2}, gone, gone, polled{size: 7},
		), `{"path": "app", "duration_seconds": 8}`)

		var story []string
		for _, e := range history.Events {
			story = append(story, e.CapturedAt.Sub(start).String()+" "+e.Event+" "+e.Cause)
		}
		require.Equal(t, []string{
			"0s initial ", "2s changed grew", "3s changed truncated", "4s changed touched", "5s changed replaced", "6s deleted ", "8s created ",
		}, story)
		assert.EqualValues(t, 100, history.Events[1].Previous.SizeBytes)
		assert.EqualValues(t, 900, history.Events[1].State.SizeBytes)
		assert.Nil(t, history.Events[5].State)
		assert.Nil(t, history.Events[6].Previous)
		assert.Equal(t, "metadata_polling", history.Method)
		assert.Equal(t, "In 8 s, /logs/app grew by 800 B (100 B/s), was truncated, was replaced, was touched, was deleted and was created. Its size is 7 B.", history.Summary)
	})
}

func TestAQuietFileIsWatchedForFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		history := tooltest.Call[fileHistory](t, monitorOf(t, make([]polled, 6)...), `{"path": "app"}`)
		assert.Equal(t, "In 5 s, /logs/app did not change. Its size is 0 B.", history.Summary)
		assert.Len(t, history.Events, 1)
	})
}

func TestAFileMustExistAtFirstAndMayBecomeForbiddenLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.ErrorIs(t, tooltest.Fail(t, monitorOf(t, polled{err: fs.ErrNotExist}), `{"path": "app"}`), fs.ErrNotExist)

		history := tooltest.Call[fileHistory](t, monitorOf(t, polled{}, polled{size: 1}, polled{err: host.ErrOutsideRoots}), `{"path": "app"}`)
		assert.Len(t, history.Events, 2)
		assert.Equal(t, []string{"Watching ended early: outside the roots."}, history.Notes)
	})
}
