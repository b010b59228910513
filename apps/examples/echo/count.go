package main

import (
	"context"
	"fmt"
	"time"

	"oslens.invalid/oslens.git/core/tool"
)

type countInput struct {
	To      int `json:"to" default:"10" minimum:"1" maximum:"100" description:"Number to count to."`
	PauseMS int `json:"pause_ms" default:"500" minimum:"0" maximum:"1000" description:"Milliseconds to wait before each number."`
}

type countOutput struct {
	tool.Result
	Counted int `json:"counted"`
}

func countTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "count_slowly", Toolset: "demo", Effect: tool.Pure, Timeout: 2 * time.Minute,
		Description: "Count to a number, slowly. It reports progress and can be cancelled.",
	}, count)
}

func count(ctx context.Context, in countInput) (countOutput, error) {
	for n := 1; n <= in.To; n++ {
		select {
		case <-ctx.Done():
			return countOutput{}, ctx.Err()
		case <-time.After(time.Duration(in.PauseMS) * time.Millisecond):
			tool.Progress(ctx, float64(n), float64(in.To), "counting")
		}
	}
	return countOutput{tool.Result{Summary: fmt.Sprintf("Counted to %d.", in.To)}, in.To}, nil
}
