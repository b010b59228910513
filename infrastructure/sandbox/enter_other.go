//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"runtime"
)

func enter(Options) error {
	return fmt.Errorf("%w on %s/%s: it needs Linux on amd64 or arm64", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}
