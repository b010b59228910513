//go:build !unix

package cli

import "os"

// mayCreateIn can tell only that the directory is there.
func mayCreateIn(dir string) error {
	_, err := os.Stat(dir)
	return err
}
