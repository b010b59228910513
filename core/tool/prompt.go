package tool

// Prompt is a ready-made request that clients offer to their users, often as a slash command.
type Prompt struct {
	Name        string
	Title       string
	Description string
	Arguments   []PromptArgument
	// Tools are those that the text relies on. The prompt is offered only to
	// callers who may call them all.
	Tools []string
	// Text writes the user's message. Required arguments are present.
	Text func(arguments map[string]string) string
}

// PromptArgument is one blank that the user fills in.
type PromptArgument struct {
	Name        string
	Description string
	Required    bool
}
