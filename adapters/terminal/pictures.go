package terminal

import "oslens.invalid/oslens.git/adapters/internal/report"

// A picture draws part of a result and returns the rest, for fields and tables.
type picture func(s *screen, result report.Value) (rest report.Value)

func pictureOf(string) picture { return nil }
