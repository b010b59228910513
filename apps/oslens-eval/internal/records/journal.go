package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"oslens.invalid/oslens.git/apps/oslens-eval/internal/cases"
	"oslens.invalid/oslens.git/apps/oslens-eval/internal/jsonl"
)

// Records describe the machine, so they are their owner's alone.
const fileMode = 0o600

// Journal is a file of records that a run adds to.
type Journal struct {
	// Torn is set if half a record was dropped from the end of the file.
	Torn bool

	file *os.File
	done map[Key]bool
}

// OpenJournal creates the file, or resumes it if it holds records of these cases by this model.
func OpenJournal(path string, of []cases.Case, model string) (*Journal, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	objects, err := jsonl.ReadFile(path)
	j := &Journal{Torn: errors.Is(err, jsonl.ErrTorn), done: map[Key]bool{}}
	if err != nil && !j.Torn && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	earlier, err := decodeAll(objects, of)
	if err != nil {
		return nil, err
	}
	for _, r := range earlier {
		if r.Model != "" && r.Model != model {
			return nil, fmt.Errorf("%s: a record of the model %.80q; give %.80q another --output", r.Place, r.Model, model)
		}
		j.done[r.Key] = true
	}
	if err := rewrite(path, jsonl.Join(objects)); err != nil {
		return nil, err
	}
	j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, fileMode)
	return j, err
}

// rewrite makes the file plain JSON Lines, whatever an editor or a crash made
// of it, so that more can be appended. A crash here loses nothing.
func rewrite(path string, text []byte) error {
	present, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, fileMode))
	case err != nil || bytes.Equal(present, text):
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Has reports whether an earlier run recorded the attempt.
func (j *Journal) Has(key Key) bool { return j.done[key] }

// Add writes a record through to the disk.
func (j *Journal) Add(r Record) error {
	encoder := json.NewEncoder(j.file)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(r), j.file.Sync())
}

// Close closes the file.
func (j *Journal) Close() error { return j.file.Close() }
