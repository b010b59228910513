package stdio

import (
	"bufio"
	"errors"
	"io"
)

// longestLine has room for the largest arguments that any built-in tool allows.
const longestLine = 16 << 20

type line struct {
	text    []byte // of a line that is too long, only the start
	tooLong bool
	err     error
}

// readLines sends each line of in, and last the error that ended it, until stop is closed.
func readLines(in io.Reader, bufferSize int, lines chan<- line, stop <-chan struct{}) {
	reader := bufio.NewReaderSize(in, max(bufferSize, 512))
	send := func(l line) bool {
		select {
		case lines <- l:
			return true
		case <-stop:
			return false
		}
	}
	var text []byte
	for skipping := false; ; {
		chunk, err := reader.ReadSlice('\n')
		whole := !errors.Is(err, bufio.ErrBufferFull)
		if !skipping {
			if len(text)+len(chunk) > cap(text) && !whole {
				text = append(make([]byte, 0, min(4*(len(text)+len(chunk)), longestLine+reader.Size())), text...)
			}
			text = append(text, chunk...)
			// Refuse at the limit, not at an end that may be far off.
			if skipping = len(text) > longestLine; skipping || whole {
				if !send(line{text: text, tooLong: skipping}) {
					return
				}
				text = nil
			}
		}
		skipping = skipping && !whole
		if err != nil && whole {
			send(line{err: err})
			return
		}
	}
}
