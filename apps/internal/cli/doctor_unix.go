//go:build unix

package cli

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

func mayCreateIn(dir string) error {
	if err := unix.Access(dir+"/", unix.W_OK|unix.X_OK); err != nil {
		return &fs.PathError{Op: "create a file in", Path: dir, Err: err}
	}
	return nil
}
