package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"oslens.invalid/oslens.git/apps/internal/saved"
	"oslens.invalid/oslens.git/core/spelling"
)

const largestFile = 4 << 20

func (l *loader) file(path string) {
	data, err := saved.ReadFile(path, largestFile)
	if err != nil {
		l.problems = append(l.problems, fmt.Errorf("configuration: %w", err))
		return
	}
	if len(bytes.TrimSpace(data)) == 0 {
		l.emptyFile = true
		l.warnf("%s is empty, so the defaults apply", path)
	}
	l.document(path, data)
}

func (l *loader) document(source string, data []byte) {
	l.source = source
	root, err := parse(data)
	if err != nil {
		l.failf(&yaml.Node{}, "%v", err)
		return
	}
	l.assign(l.unwrap(root), l.root, "", "")
}

// unwrap finds the settings in an appsettings.json, where they sit under "Mcp" among other programs' sections.
func (l *loader) unwrap(root *yaml.Node) *yaml.Node {
	isWrapper := func(e entry) bool { return spelling.Fold(e.key.Value) == "mcp" }
	all := entries(root)
	at := slices.IndexFunc(all, isWrapper)
	if at < 0 {
		return root
	}
	for i, beside := range all {
		if i > at && isWrapper(beside) {
			l.failf(beside.key, "%q is given twice", beside.key.Value)
		}
		if l.looksLikeOurs(beside) {
			l.failf(beside.key, "%q would be ignored here; move it under %q", beside.key.Value, all[at].key.Value)
		}
	}
	return all[at].value
}

// looksLikeOurs tells a misplaced section from another program's of the same name.
func (l *loader) looksLikeOurs(e entry) bool {
	_, section, ok := fieldFor(l.root, e.key.Value)
	inside := entries(e.value)
	return ok && len(inside) > 0 && !slices.ContainsFunc(inside, func(inner entry) bool {
		_, _, known := fieldFor(section, inner.key.Value)
		return !known
	})
}

// parse reads YAML, or JSON with the comments and trailing commas that .NET allows.
func parse(data []byte) (*yaml.Node, error) {
	text := bytes.TrimSpace(data)
	if !bytes.HasPrefix(text, []byte("{")) && !bytes.HasPrefix(text, []byte("/")) {
		return parseYAML(data)
	}
	const mostBrackets = 10_000 // hujson recurses without a limit
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > mostBrackets {
		return parseYAML(data)
	}
	value, jsonErr := hujson.Parse(append(slices.Clip(data), '\n'))
	if jsonErr == nil {
		return fromJSON(value, data), nil
	}
	if root, err := parseYAML(data); err == nil && root.Kind == yaml.MappingNode {
		return root, nil
	}
	return nil, fmt.Errorf("not valid JSON: %s", bytes.TrimPrefix([]byte(jsonErr.Error()), []byte("hujson: ")))
}

func parseYAML(data []byte) (*yaml.Node, error) {
	root := &yaml.Node{Kind: yaml.MappingNode}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for found := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explained(err, data)
		case isNull(document.Content[0]):
		case found:
			return nil, fmt.Errorf("line %d starts a second YAML document; keep all settings in one", document.Line)
		default:
			root, found = document.Content[0], true
		}
	}
}

// explained points to the characters that pasting brings in, which the parser's message does not name.
func explained(err error, data []byte) error {
	for i, line := range strings.Split(string(data), "\n") {
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Errorf("%w; line %d is indented with a tab, and YAML needs spaces", err, i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("%w; line %d is a Markdown fence, which must go", err, i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Errorf("%w; line %d holds a no-break space, which must be a plain one", err, i+1)
		}
	}
	return err
}

func fromJSON(value hujson.Value, source []byte) *yaml.Node {
	node := &yaml.Node{Line: 1 + bytes.Count(source[:value.StartOffset], []byte("\n"))}
	switch value := value.Value.(type) {
	case *hujson.Object:
		node.Kind = yaml.MappingNode
		for _, member := range value.Members {
			node.Content = append(node.Content, fromJSON(member.Name, source), fromJSON(member.Value, source))
		}
	case *hujson.Array:
		node.Kind = yaml.SequenceNode
		for _, element := range value.Elements {
			node.Content = append(node.Content, fromJSON(element, source))
		}
	case hujson.Literal:
		node.Kind, node.Tag, node.Value = yaml.ScalarNode, "!!str", value.String()
		if value.Kind() == 'n' {
			node.Tag = "!!null"
		}
	}
	return node
}
