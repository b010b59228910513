package subject

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// samplesName is the folder that a case names to be given files that are the same on every machine.
const samplesName = "eval-samples"

const sampleLog = `2025-03-04T09:00:00Z INFO listening on port 8080
2025-03-04T09:12:41Z WARN slow query took 2.4 s
2025-03-04T09:13:05Z ERROR upstream timeout after 30 s
2025-03-04T09:13:09Z INFO reconnected to upstream
2025-03-04T09:40:52Z ERROR cannot write report: no space left on device
`

func sampleFiles() map[string]string {
	return map[string]string{
		"app.log":             sampleLog,
		"notes.txt":           "Rotate app.log every week.\n",
		"data/orders.csv":     strings.Repeat("1042,widget,3\n", 5000),
		"data/cache/blob.bin": strings.Repeat("x", 200_000),
		"old/app-2024.log":    strings.Repeat(sampleLog, 100),
	}
}

// samples is a temporary directory that holds that folder.
type samples string

func newSamples() (samples, error) {
	dir, err := os.MkdirTemp("", "oslens-eval-")
	if err != nil {
		return "", err
	}
	s := samples(dir)
	for name, text := range sampleFiles() {
		if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o700), os.WriteFile(s.path(name), []byte(text), 0o600)); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return s, nil
}

func (s samples) path(name string) string { return filepath.Join(string(s), samplesName, name) }

func (s samples) intact() bool {
	for name, text := range sampleFiles() {
		if present, err := os.ReadFile(s.path(name)); err != nil || string(present) != text {
			return false
		}
	}
	return true
}
