// Package trace streams page numbers out of a text or CSV file, as people save them.
//
// It never guesses: what is malformed or ambiguous is an [Error], and what is
// skipped is in the [Report]. Neither repeats anything that the file says.
package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
)

// Trace is a file of page numbers.
type Trace struct {
	File   io.ReaderAt
	Size   int64
	Column string // the CSV column to read; without one, every number is a reference
	Limit  int    // of references
}

// Report says how a trace was read.
type Report struct {
	References     int
	Titles         []int // the lines skipped as titles or headers
	Comments       int
	SeveralPerLine bool // the trace has several lines, and some hold more than one reference
}

// Error is a fault in a trace.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d %s", e.Line, e.Problem) }

// Faults of a trace as a whole.
var (
	ErrTooLong    = errors.New("the trace has too many references")
	ErrEmpty      = errors.New("the file holds no page numbers")
	ErrCompressed = errors.New("the file is compressed or a workbook; save it as plain text or CSV")
)

const (
	batchSize  = 1024
	bufferSize = 256 << 10
)

// Read gives the references to consume in batches, each with the fraction of
// the file read so far. A batch is valid until consume returns.
func (t Trace) Read(ctx context.Context, consume func(pages []uint64, done float64) error) (Report, error) {
	text, err := openText(ctx, t.File, t.Size)
	if err != nil {
		return Report{}, err
	}
	r := reader{
		Reader: bufio.NewReaderSize(text, bufferSize), line: 1, limit: t.Limit,
		batch:   make([]uint64, 0, batchSize),
		consume: func(pages []uint64) error { return consume(pages, text.done()) },
	}
	if t.Column == "" {
		err = r.readList()
	} else {
		err = r.readColumn(t.Column)
	}
	if err == nil {
		err = r.flush()
	}
	if err == nil && r.References == 0 {
		err = ErrEmpty
	}
	return r.Report, err
}

// CheckLength fails with ErrTooLong if the start of the file suggests too many
// references and counting them confirms it. That is much quicker than finding
// out in the middle of a simulation.
func (t Trace) CheckLength(ctx context.Context) error {
	const sampleSize = 4 * bufferSize
	if t.Size/2 < int64(t.Limit) { // a reference takes a digit and a separator
		return nil
	}
	errFits := errors.New("likely to fit")
	seen := 0
	_, err := t.Read(ctx, func(pages []uint64, done float64) error {
		seen += len(pages)
		if read := done * float64(t.Size); read > sampleSize && read < 2*sampleSize && float64(seen)/done < 0.7*float64(t.Limit) {
			return errFits
		}
		return nil
	})
	if errors.Is(err, errFits) {
		return nil
	}
	return err
}

// reader is one pass over a trace.
type reader struct {
	*bufio.Reader
	Report
	line, limit int
	batch       []uint64
	consume     func([]uint64) error
}

func (r *reader) emit(page uint64) error {
	if r.batch = append(r.batch, page); len(r.batch) < batchSize {
		return nil
	}
	return r.flush()
}

func (r *reader) flush() error {
	batch := r.batch
	r.batch = batch[:0]
	if r.References += len(batch); r.References > r.limit {
		return ErrTooLong
	}
	if len(batch) == 0 {
		return nil
	}
	return r.consume(batch)
}

func (r *reader) fail(problem string) error { return &Error{r.line, problem} }
