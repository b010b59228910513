package tool_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/tool"
)

func TestRespell(t *testing.T) {
	subject := tool.New(spec("respell"), func(context.Context, exercise) (seen, error) { return seen{}, nil })
	for given, want := range map[string]string{
		`{"frame_count": "5.0", "deep": "TRUE"}`:      `{"frame_count":5,"deep":true}`,
		`{"policy": "Round-Robin", "compare": "opt"}`: `{"policy":"RR","compare":["OPT"]}`,
		`{"pages": "7, 0 9007199254740993"}`:          `{"pages":[7,0,9007199254740993]}`,
		`"{\"jobs\": {\"name\": 1}}"`:                 `{"jobs":[{"name":"1"}]}`,
		`{"interval": "", "policy": "null"}`:          `{"interval":null,"policy":null}`,
		`{"frame_count": 5.5, "frames": "3"}`:         `{"frame_count":5.5,"frames":"3"}`,
		`[1]`:                                         `[1]`,
		`{bad`:                                        `{bad`,
	} {
		assert.Equal(t, want, string(subject.Respell(json.RawMessage(given))), given)
	}
}
