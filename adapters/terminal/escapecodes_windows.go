package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapeCodes asks the console to obey escape codes, which it otherwise prints.
func enableEscapeCodes(console *os.File) bool {
	handle := windows.Handle(console.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
