// Package report arranges any tool's result for people: as fields and tables,
// in the result's own order, with figures in readable units.
package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Kind is the JSON type of a Value.
type Kind int

// The zero Kind is Null, so a member that is missing reads as unknown.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Object
)

// Value is JSON with its key order and its exact digits, both of which
// map[string]any loses. Its methods accept a value of any kind.
type Value struct {
	Kind  Kind
	Key   string  // its name in the enclosing object
	Text  string  // of a Bool, Number or String
	Items []Value // a List's items or an Object's members
}

// NumberOf makes a member that holds a number.
func NumberOf(key string, n float64) Value {
	return Value{Kind: Number, Key: key, Text: strconv.FormatFloat(n, 'f', -1, 64)}
}

// Parse reads a JSON object.
func Parse(data []byte) (Value, error) {
	// Valid also bounds the nesting, which Token does not.
	if !json.Valid(data) {
		return Value{}, errors.New("the result is not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	value, err := read(decoder)
	if err != nil {
		return Value{}, fmt.Errorf("reading the result: %w", err)
	}
	if value.Kind != Object {
		return Value{}, errors.New("the result is not a JSON object")
	}
	return value, nil
}

func read(decoder *json.Decoder) (Value, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case bool:
		return Value{Kind: Bool, Text: strconv.FormatBool(token)}, nil
	case json.Number:
		return Value{Kind: Number, Text: token.String()}, nil
	case string:
		return Value{Kind: String, Text: token}, nil
	case json.Delim:
		if token == '{' {
			return readItems(decoder, Object)
		}
		return readItems(decoder, List)
	}
	return Value{}, err
}

func readItems(decoder *json.Decoder, kind Kind) (Value, error) {
	container := Value{Kind: kind}
	for decoder.More() {
		var key Value
		var err error
		if kind == Object {
			if key, err = read(decoder); err != nil {
				return Value{}, err
			}
		}
		item, err := read(decoder)
		if err != nil {
			return Value{}, err
		}
		item.Key = key.Text
		container.Items = append(container.Items, item)
	}
	_, err := decoder.Token() // the closing bracket
	return container, err
}

// Get follows keys through nested objects.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		i := slices.IndexFunc(v.Items, func(member Value) bool { return member.Key == key })
		if i < 0 {
			return Value{Key: key}
		}
		v = v.Items[i]
	}
	return v
}

// Without drops members of an object, or of each object in a list.
func (v Value) Without(keys ...string) Value {
	kept := make([]Value, 0, len(v.Items))
	for _, item := range v.Items {
		if v.Kind == List {
			kept = append(kept, item.Without(keys...))
		} else if !slices.Contains(keys, item.Key) {
			kept = append(kept, item)
		}
	}
	v.Items = kept
	return v
}

// With replaces the member that has the same key, or adds it at the end.
func (v Value) With(member Value) Value {
	v.Items = slices.Clone(v.Items)
	if i := slices.IndexFunc(v.Items, func(old Value) bool { return old.Key == member.Key }); i >= 0 {
		v.Items[i] = member
	} else {
		v.Items = append(v.Items, member)
	}
	return v
}

// Map replaces each item of a list.
func (v Value) Map(replace func(Value) Value) Value {
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = replace(item)
	}
	return v
}

// Known reports whether v is present and not null.
func (v Value) Known() bool { return v.Kind != Null }

// True reports whether v is the boolean true.
func (v Value) True() bool { return v.Kind == Bool && v.Text == "true" }

// Float returns a Number's nearest value, and 0 for anything else.
func (v Value) Float() float64 {
	number, err := strconv.ParseFloat(v.Text, 64)
	if v.Kind != Number || err != nil {
		return 0
	}
	return number
}

// String returns v as compact JSON.
func (v Value) String() string {
	switch v.Kind {
	case Null:
		return "null"
	case String:
		quoted, _ := json.Marshal(v.Text) // a string always encodes
		return string(quoted)
	case List:
		return "[" + join(v.Items, ",", Value.String) + "]"
	case Object:
		return "{" + join(v.Items, ",", func(member Value) string {
			return Value{Kind: String, Text: member.Key}.String() + ":" + member.String()
		}) + "}"
	default:
		return v.Text
	}
}
