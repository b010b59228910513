package trace

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"
)

// text is a file as UTF-8 in which only "\n" ends a line.
type text struct {
	ctx     context.Context
	file    *io.SectionReader
	decoded io.Reader
	afterCR bool
}

func openText(ctx context.Context, file io.ReaderAt, size int64) (*text, error) {
	t := &text{ctx: ctx, file: io.NewSectionReader(file, 0, size)}
	var start [4]byte
	n, err := t.file.ReadAt(start[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	starts := func(prefix string) bool { return bytes.HasPrefix(start[:n], []byte(prefix)) }
	switch {
	case starts("\x1f\x8b"), starts("PK\x03\x04"), starts("\x28\xb5\x2f\xfd"), starts("\xfd7zX"):
		return nil, ErrCompressed
	case starts("\xff\xfe"), n == 4 && start[1]|start[3] == 0:
		t.decoded = &utf16Reader{bufio.NewReaderSize(t.file, bufferSize), binary.LittleEndian, nil}
	case starts("\xfe\xff"), n == 4 && start[0]|start[2] == 0:
		t.decoded = &utf16Reader{bufio.NewReaderSize(t.file, bufferSize), binary.BigEndian, nil}
	default:
		t.decoded = t.file
	}
	return t, nil
}

func (t *text) done() float64 {
	position, _ := t.file.Seek(0, io.SeekCurrent) // cannot fail
	return float64(position) / float64(t.file.Size())
}

// Read turns CR into LF, and the LF of a CRLF into a harmless space.
func (t *text) Read(p []byte) (int, error) {
	if err := t.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := t.decoded.Read(p)
	for rest := p[:n]; len(rest) > 0; {
		if t.afterCR && rest[0] == '\n' {
			rest[0] = ' '
		}
		at := bytes.IndexByte(rest, '\r')
		if t.afterCR = at >= 0; !t.afterCR {
			break
		}
		rest[at], rest = '\n', rest[at+1:]
	}
	return n, err
}

// utf16Reader decodes what Windows calls Unicode text. Characters beyond 16
// bits and a stray last byte become U+FFFD, which is no digit either.
type utf16Reader struct {
	source  *bufio.Reader
	order   binary.ByteOrder
	pending []byte
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	if len(u.pending) == 0 {
		units, err := u.source.Peek(bufferSize / 4)
		if len(units) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		u.pending = make([]byte, 0, len(units)/2+utf8.UTFMax)
		for i := 0; i+1 < len(units); i += 2 {
			u.pending = utf8.AppendRune(u.pending, rune(u.order.Uint16(units[i:])))
		}
		if len(units)%2 == 1 {
			u.pending = utf8.AppendRune(u.pending, utf8.RuneError)
		}
		_, _ = u.source.Discard(len(units)) // they are buffered
	}
	n := copy(p, u.pending)
	u.pending = u.pending[n:]
	return n, nil
}

// peekLine returns the next line with its ending, or as much of it as the
// buffer holds. At the end of the file it is empty.
func (r *reader) peekLine() (line []byte, whole bool, err error) {
	for _, size := range [...]int{r.Buffered(), bufferSize} {
		line, err = r.Peek(size)
		if end := bytes.IndexByte(line, '\n'); end >= 0 && (err == nil || errors.Is(err, io.EOF)) {
			return line[:end+1], true, nil
		}
	}
	if errors.Is(err, io.EOF) {
		return line, true, nil
	}
	return line, false, err
}

// skipLine passes the line that peekLine returned.
func (r *reader) skipLine(line []byte) {
	_, _ = r.Discard(len(line)) // it is buffered
	r.line++
}
