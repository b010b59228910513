package tool

import (
	"fmt"
	"strings"
)

// InvalidError is a refusal of the arguments: the caller can correct them and try again.
type InvalidError struct {
	Problems []string
}

func (e *InvalidError) Error() string {
	return "invalid arguments: " + strings.Join(e.Problems, " | ")
}

// Invalidf refuses arguments for a reason that tags cannot express. Name the
// field, its value and what is allowed.
func Invalidf(format string, parts ...any) error {
	return &InvalidError{Problems: []string{fmt.Sprintf(format, parts...)}}
}
