package config

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"oslens.invalid/oslens.git/core/spelling"
)

// Settings are assigned here rather than by a configuration library, because an
// error must give the line, and keys must match in any spelling while agents' names keep theirs.

type entry struct{ key, value *yaml.Node }

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// entries lists a mapping, with what a YAML merge key ("<<") brings in.
func entries(node *yaml.Node) []entry {
	own := ownEntries(node)
	at := slices.IndexFunc(own, func(e entry) bool { return e.key.ShortTag() == "!!merge" && e.value.Kind == yaml.MappingNode })
	if at < 0 {
		return own
	}
	merged := ownEntries(own[at].value)
	own = slices.Delete(own, at, at+1)
	return append(own, slices.DeleteFunc(merged, func(m entry) bool {
		return slices.ContainsFunc(own, func(e entry) bool { return e.key.Value == m.key.Value })
	})...)
}

func ownEntries(node *yaml.Node) (all []entry) {
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			all = append(all, entry{resolved(pair[0]), resolved(pair[1])})
		}
	}
	return all
}

func fieldFor(section reflect.Value, key string) (reflect.StructField, reflect.Value, bool) {
	if section.Kind() == reflect.Struct {
		for field, value := range section.Fields() {
			if spelling.Fold(field.Tag.Get("key")) == spelling.Fold(key) {
				return field, value, true
			}
		}
	}
	return reflect.StructField{}, reflect.Value{}, false
}

// assign stores node in target, the setting or section at path. A null leaves it as it was.
func (l *loader) assign(node *yaml.Node, target reflect.Value, path string, tag reflect.StructTag) {
	if isNull(node) {
		return
	}
	l.origins[path] = l.place(node)
	switch kind := target.Kind(); {
	case kind == reflect.Slice:
		l.assignList(node, target, path, tag)
	case kind == reflect.Struct && node.Kind == yaml.MappingNode:
		l.assignSection(node, target, path)
	case kind == reflect.Map && node.Kind == yaml.MappingNode:
		l.assignNamed(node, target, path)
	case kind == reflect.Map && node.Kind == yaml.SequenceNode && len(node.Content) == 0:
	case path == "":
		l.failf(node, `expected settings such as "transport:", and found %s`, shown(node))
	case kind == reflect.Struct || kind == reflect.Map:
		l.failf(node, "%s is %s; it must be a section of keys and values", path, shown(node))
	default:
		if expected := assignScalar(node, target, tag); expected != "" {
			l.failf(node, "%s is %s; it must be %s", path, shown(node), expected)
		}
	}
}

func shown(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a section"
	case yaml.SequenceNode:
		return "a list"
	}
	if strings.Contains(node.Value, "oslens_") {
		return "a token"
	}
	return fmt.Sprintf("%.60q", node.Value)
}

func (l *loader) assignSection(node *yaml.Node, section reflect.Value, path string) {
	seen := map[string]bool{}
	for _, e := range entries(node) {
		field, value, ok := fieldFor(section, e.key.Value)
		key := join(path, field.Tag.Get("key"))
		switch {
		case e.key.Value == "$schema" || strings.HasPrefix(e.key.Value, "//"): // an editor's hint, or JSON's way to comment
		case !ok:
			l.failf(e.key, "unknown key %.100q; %s", join(path, e.key.Value), nearestKey(section, path, e.key.Value))
		case seen[key]:
			l.failf(e.key, "%s is given twice", key)
		default:
			seen[key] = true
			l.assign(e.value, value, key, field.Tag)
		}
	}
}

// nearestKey looks in the same section first, then for a key that was indented wrongly.
func nearestKey(section reflect.Value, path, typed string) string {
	var siblings []string
	for field := range section.Fields() {
		siblings = append(siblings, field.Tag.Get("key"))
	}
	if outer, inner, dotted := strings.Cut(typed, "."); dotted && slices.Contains(siblings, spelling.Fold(outer)) {
		return fmt.Sprintf("write %.60q as a key inside the section %q", inner, join(path, outer))
	}
	if path == "" {
		siblings = append(siblings, "Mcp")
	}
	nearest, plausible := spelling.Nearest(typed, siblings)
	if plausible {
		return fmt.Sprintf("did you mean %q?", join(path, nearest))
	}
	for _, setting := range Defaults().Settings() {
		parts := strings.Split(setting.Key, ".")
		if at := slices.IndexFunc(parts, func(part string) bool { return spelling.Fold(part) == spelling.Fold(typed) }); at >= 0 {
			return fmt.Sprintf("did you mean %q?", strings.Join(parts[:at+1], "."))
		}
	}
	return fmt.Sprintf("the nearest is %q, and the keys here are %s", join(path, nearest), strings.Join(siblings, ", "))
}

// assignNamed replaces a weaker source's entries rather than adding to them, as lists do.
func (l *loader) assignNamed(node *yaml.Node, target reflect.Value, path string) {
	target.Set(reflect.MakeMap(target.Type()))
	for _, e := range entries(node) {
		name, value := reflect.ValueOf(e.key.Value), reflect.New(target.Type().Elem()).Elem()
		if target.MapIndex(name).IsValid() {
			l.failf(e.key, "%q is given twice in %s", e.key.Value, path)
		}
		l.assign(e.value, value, join(path, e.key.Value), "")
		target.SetMapIndex(name, value)
	}
}

func (l *loader) assignList(node *yaml.Node, target reflect.Value, path string, tag reflect.StructTag) {
	var items []string
	switch {
	case node.Kind == yaml.MappingNode:
		l.failf(node, "%s is a section; it must be a list", path)
	case node.Kind == yaml.ScalarNode && tag.Get("list") == "paths":
		items = filepath.SplitList(node.Value)
	case node.Kind == yaml.ScalarNode:
		items = strings.Fields(strings.ReplaceAll(node.Value, ",", " "))
	}
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			if item = resolved(item); item.Kind != yaml.ScalarNode {
				l.failf(item, `an item of %s is %s; it must be text (quote it if it holds ": ")`, path, shown(item))
			} else if !isNull(item) || item.Value == "~" { // to YAML, a home directory is null
				items = append(items, item.Value)
			}
		}
	}
	if tag.Get("list") != "paths" {
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
	}
	target.Set(reflect.ValueOf(slices.DeleteFunc(items, func(item string) bool { return item == "" })))
}

// assignScalar returns what the value should have been, or "" if it is right.
func assignScalar(node *yaml.Node, target reflect.Value, tag reflect.StructTag) (expected string) {
	text := strings.TrimSpace(node.Value)
	switch target.Kind() {
	case reflect.Bool:
		words := map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}
		value, ok := words[strings.ToLower(text)]
		if !ok {
			return "true or false" + suggestion(text, slices.Sorted(maps.Keys(words)))
		}
		target.SetBool(value)
	case reflect.Int:
		var least, most float64
		_, _ = fmt.Sscan(tag.Get("range"), &least, &most)
		value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		// "40.000" is forty thousand to half the world.
		if err != nil || value != math.Trunc(value) || value < least || value > most || strings.HasSuffix(text, ".000") {
			return fmt.Sprintf("a whole number from %.0f to %.0f, without separators", least, most)
		}
		target.SetInt(int64(value))
	default:
		if choices := strings.Fields(tag.Get("choices")); len(choices) > 0 {
			if text = spelling.Fold(text); !slices.Contains(choices, text) {
				return strings.Join(choices, " or ") + suggestion(text, choices)
			}
		}
		if node.Kind != yaml.ScalarNode {
			return "text"
		}
		target.SetString(text)
	}
	return ""
}

func suggestion(typed string, known []string) string {
	if nearest, plausible := spelling.Nearest(typed, known); plausible {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
