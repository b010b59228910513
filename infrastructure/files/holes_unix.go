//go:build linux || darwin || freebsd

package files

import (
	"errors"

	"golang.org/x/sys/unix"
)

// DataBefore implements host.SparseFile. The kernel only seeks forwards, so it bisects.
func (f regularFile) DataBefore(offset int64) int64 {
	low, high := int64(0), offset
	for low < high {
		middle := low + (high-low)/2
		data, err := f.Seek(middle, unix.SEEK_DATA)
		switch {
		case errors.Is(err, unix.ENXIO), err == nil && data >= offset:
			high = middle
		case err == nil:
			low = max(data, middle) + 1
		default:
			return offset
		}
	}
	return high
}
