// Package jsonl reads JSON Lines as people and their tools leave them, and
// places every fault by file and line.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"oslens.invalid/oslens.git/apps/internal/saved"
)

const largestFile = 512 << 20

// ErrTorn is wrapped by the error for a file whose last line stops short, as after a crash.
var ErrTorn = errors.New("the last line is incomplete")

// ReadFile is [Parse] for the file at path.
func ReadFile(path string) ([]*Object, error) {
	text, err := saved.ReadFile(path, largestFile)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse returns the objects in text. They may be indented or held in one array,
// as jq prints them. With [ErrTorn] it also returns those before the last line.
func Parse(name string, text []byte) ([]*Object, error) {
	// Files joined with cat keep their byte-order marks, and a crash can leave zeros.
	text = bytes.TrimRight(bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")), "\x00 \t\r\n")
	source := &lines{name: name, text: text}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) && json.Valid(text) {
		_, _ = decoder.Token() // the bracket just seen
		text = text[:len(text)-1]
	}
	var objects []*Object
	for {
		rest := bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n")
		if len(rest) == 0 {
			return objects, nil
		}
		place := source.placeOf(len(text) - len(rest))
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		switch {
		case rest[0] != '{':
			return nil, fmt.Errorf("%s: expected a JSON object, found %.30q", place, rest)
		case errors.Is(err, io.ErrUnexpectedEOF) && !bytes.ContainsRune(rest, '\n'):
			return objects, fmt.Errorf("%s: %w", place, ErrTorn)
		case err != nil:
			return nil, fmt.Errorf("%s: not valid JSON: %w", place, err)
		case !utf8.Valid(raw):
			return nil, fmt.Errorf("%s: not valid UTF-8; save the file in that encoding", place)
		}
		object, err := newObject(place, raw)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}

// lines numbers the lines of a text at growing offsets.
type lines struct {
	name             string
	text             []byte
	offset, newlines int
}

func (l *lines) placeOf(offset int) string {
	l.newlines += bytes.Count(l.text[l.offset:offset], []byte("\n"))
	l.offset = offset
	return fmt.Sprintf("%s:%d", l.name, l.newlines+1)
}

// Join writes objects one a line, with every field that they had.
func Join(objects []*Object) []byte {
	var text bytes.Buffer
	for _, object := range objects {
		text.Write(object.Raw)
		text.WriteByte('\n')
	}
	return text.Bytes()
}

// Summarize joins the first few problems, and counts the rest.
func Summarize(problems []error) error {
	const most = 20
	if len(problems) > most {
		problems = append(problems[:most:most], fmt.Errorf("and %d more", len(problems)-most))
	}
	return errors.Join(problems...)
}
