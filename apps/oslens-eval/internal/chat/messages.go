package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

type request struct {
	Model       string    `json:"model"`
	Messages    []Message `json:"messages"`
	Tools       []Tool    `json:"tools,omitempty"`
	Temperature *float64  `json:"temperature,omitempty"`
}

// Message is one turn of a conversation.
type Message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`

	// received is sent back as it came: some models need their reasoning fields returned.
	received json.RawMessage
}

// MarshalJSON implements [json.Marshaler].
func (m Message) MarshalJSON() ([]byte, error) {
	if m.received != nil {
		return m.received, nil
	}
	type fields Message
	return json.Marshal(fields(m))
}

// Tool is a tool offered to the model.
type Tool struct {
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// Function describes a [Tool].
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// Reply is the model's turn.
type Reply struct {
	Message Message
	Text    string
	Calls   []Call
}

// Call is the model's request for a tool.
type Call struct {
	ID, Name  string
	Arguments string // meant to be JSON
}

type assistantMessage struct {
	Content   content `json:"content"`
	Refusal   string  `json:"refusal"`
	ToolCalls []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string          `json:"name"`
			Arguments json.RawMessage `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

// content is a string, or a list of parts.
type content string

func (c *content) UnmarshalJSON(raw []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(raw, &parts) != nil {
		return json.Unmarshal(raw, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}

func parseReply(answer []byte) (Reply, error) {
	if len(answer) > largestReply {
		return Reply{}, fmt.Errorf("the endpoint's reply is larger than %d MiB", largestReply>>20)
	}
	var completion struct {
		Choices []struct{ Message *json.RawMessage }
	}
	if json.Unmarshal(answer, &completion) != nil || len(completion.Choices) == 0 || completion.Choices[0].Message == nil {
		return Reply{}, fmt.Errorf("the endpoint's reply is not a chat completion: %s", errorMessage(answer))
	}
	received := *completion.Choices[0].Message
	var message assistantMessage
	if err := json.Unmarshal(received, &message); err != nil {
		return Reply{}, fmt.Errorf("the endpoint's message cannot be read: %w", err)
	}
	reply := Reply{Message: Message{received: received}, Text: cmp.Or(string(message.Content), message.Refusal)}
	for _, call := range message.ToolCalls {
		var arguments string
		if json.Unmarshal(call.Function.Arguments, &arguments) != nil {
			arguments = string(call.Function.Arguments) // some servers send the object itself
		}
		reply.Calls = append(reply.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: cmp.Or(strings.TrimSpace(arguments), "{}")})
	}
	return reply, nil
}
