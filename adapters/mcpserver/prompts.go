package mcpserver

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

// promptsFor leaves out the prompts that would lead caller to a refusal.
func (b *bridge) promptsFor(ctx context.Context, caller policy.Caller) ([]tool.Prompt, error) {
	tools, err := b.Gate.Tools(ctx, caller)
	withheld := func(name string) bool {
		return !slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.Spec().Name == name })
	}
	return slices.DeleteFunc(slices.Clone(b.Prompts), func(p tool.Prompt) bool { return slices.ContainsFunc(p.Tools, withheld) }), err
}

func (b *bridge) listPrompts(ctx context.Context, caller policy.Caller) (mcp.Result, error) {
	prompts, err := b.promptsFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	list := &mcp.ListPromptsResult{Cacheable: perCaller, Prompts: make([]*mcp.Prompt, len(prompts))}
	for i, p := range prompts {
		list.Prompts[i] = &mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description}
		for _, a := range p.Arguments {
			list.Prompts[i].Arguments = append(list.Prompts[i].Arguments, &mcp.PromptArgument{Name: a.Name, Description: a.Description, Required: a.Required})
		}
	}
	return list, nil
}

func (b *bridge) getPrompt(ctx context.Context, caller policy.Caller, params *mcp.GetPromptParams) (mcp.Result, error) {
	prompts, err := b.promptsFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(prompts, func(p tool.Prompt) bool { return p.Name == params.Name })
	if at < 0 {
		return nil, invalidParams("unknown prompt %.80q", params.Name)
	}
	prompt := prompts[at]
	for _, argument := range prompt.Arguments {
		if argument.Required && params.Arguments[argument.Name] == "" {
			return nil, invalidParams("prompt %q needs the argument %q", prompt.Name, argument.Name)
		}
	}
	return &mcp.GetPromptResult{
		Description: prompt.Description,
		Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: prompt.Text(params.Arguments)}}},
	}, nil
}
