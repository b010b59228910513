//go:build linux && !portable

package files_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestViewsOfTheKernelAreNeverRead(t *testing.T) {
	for _, path := range []string{"/proc/self/environ", "/proc/self/cmdline"} {
		_, err := within(t, "/").Contents.Open(t.Context(), path)
		assert.ErrorContains(t, err, "view of the kernel", path)
	}
}
