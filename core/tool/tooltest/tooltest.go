// Package tooltest calls a tool in memory, through the decoding, validation and
// size cap that a server applies.
package tooltest

import (
	"encoding/json"
	"testing"

	"oslens.invalid/oslens.git/core/tool"
)

// Call calls a tool with arguments written as JSON and decodes its result into
// Out. It ends the test if the call fails.
func Call[Out any](tb testing.TB, subject tool.Tool, arguments string) Out {
	tb.Helper()
	var out Out
	result, err := subject.Call(tb.Context(), json.RawMessage(arguments))
	if err == nil {
		err = json.Unmarshal(result, &out)
	}
	if err != nil {
		tb.Fatalf("%s: %v", subject.Spec().Name, err)
	}
	return out
}

// Fail calls a tool that should fail and returns its error. It ends the test if
// the call succeeds.
func Fail(tb testing.TB, subject tool.Tool, arguments string) error {
	tb.Helper()
	result, err := subject.Call(tb.Context(), json.RawMessage(arguments))
	if err == nil {
		tb.Fatalf("%s: want an error, got %s", subject.Spec().Name, result)
	}
	return err
}
