//go:build !windows

package terminal

import "os"

func enableEscapeCodes(*os.File) bool { return true }
