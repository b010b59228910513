package terminal

import (
	"cmp"
	"strings"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

// callLine is the command that calls a tool, quoted for a POSIX shell.
func callLine(toolName string, arguments report.Value) string {
	words := []string{"oslens", "call", shellWord(toolName)}
	for _, argument := range arguments.Items {
		words = append(words, shellWord(argument.Key)+"="+shellWord(cmp.Or(argument.Text, argument.String())))
	}
	return strings.Join(words, " ")
}

func shellWord(text string) string {
	const inert = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,/:@+"
	if text != "" && strings.Trim(text, inert) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// exampleArguments makes up a value for each required property of a schema.
func exampleArguments(schema report.Value) report.Value {
	example := report.Value{Kind: report.Object}
	for _, property := range schema.Get("properties").Items {
		if isRequired(schema, property) {
			value := exampleValue(property)
			value.Key = property.Key
			example.Items = append(example.Items, value)
		}
	}
	return example
}

func exampleValue(schema report.Value) report.Value {
	if choices := schema.Get("enum").Items; choices != nil {
		return choices[0]
	}
	switch schema.Get("type").Text {
	case "object":
		return exampleArguments(schema)
	case "array":
		return report.Value{Kind: report.List, Items: []report.Value{exampleValue(schema.Get("items"))}}
	case "boolean":
		return report.Value{Kind: report.Bool, Text: "true"}
	case "string":
		return report.Value{Kind: report.String, Text: cmp.Or(strings.ToUpper(schema.Key), "TEXT")}
	}
	if low := schema.Get("minimum"); low.Float() > 1 {
		return low
	}
	if high := schema.Get("maximum"); high.Known() && high.Float() < 1 {
		return high
	}
	return report.Value{Kind: report.Number, Text: "1"}
}
