package results

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"oslens.invalid/oslens.git/core/internal/human"
	"oslens.invalid/oslens.git/core/internal/shape"
)

// Encoder encodes results of one type, a struct that embeds tool.Result.
type Encoder struct{ shape *shape.Shape }

// NewEncoder puts the summary first and the caveats last.
func NewEncoder(t reflect.Type) (*Encoder, error) {
	s, err := shape.Of(t)
	if err != nil {
		return nil, err
	}
	if s.Field("summary") == nil {
		return nil, fmt.Errorf("%s must be a struct that embeds tool.Result by value", t)
	}
	rank := map[string]int{"summary": -1, "truncated": 1, "notes": 2}
	slices.SortStableFunc(s.Fields, func(a, b shape.Field) int { return rank[a.Name] - rank[b.Name] })
	return &Encoder{s}, nil
}

// Schema returns the JSON Schema of the results.
func (e *Encoder) Schema() json.RawMessage { return e.shape.OutputSchema() }

// Encode returns result as compact JSON of at most limit bytes.
func (e *Encoder) Encode(result reflect.Value, limit int) (json.RawMessage, error) {
	whole := value{result, e.shape, &shape.Field{}}
	attempt := withNotes(whole, nil, limit)
	for budget := limit; budget > 0; {
		w := encoder{out: make([]byte, 0, 1024), limit: 2 * limit}
		w.value(attempt)
		if w.err != nil || len(w.out) <= limit {
			return w.out, w.err
		}
		// The notes about a cut take room too, and are known only after it.
		if budget == limit {
			budget -= 256
		} else {
			budget -= min(len(w.out)-limit+limit/100, budget/2+1)
		}
		var c cutter
		attempt = copyOf(c.cut(whole, budget))
		if counts, ok := attempt.Addr().Interface().(interface{ Recount() }); ok {
			counts.Recount()
		}
		attempt = withNotes(attempt, c.losses, limit)
	}
	return nil, fmt.Errorf("the result cannot be cut to the limit of %s bytes; ask for less", human.Number(limit))
}

// withNotes returns a copy of result that says what is missing from it.
func withNotes(result value, lost losses, limit int) value {
	var added []string
	for i := range result.shape.Fields {
		if member := result.member(i); member.shape.Kind == shape.Page {
			added = append(added, pageNotes(member)...)
		}
	}
	for _, loss := range lost {
		if loss.field.Shape.Kind != shape.Page {
			added = append(added, loss.note(limit))
		}
	}
	if len(added) == 0 {
		return result
	}
	result = copyOf(result)
	result.FieldByIndex(result.shape.Field("truncated").Index).SetBool(true)
	notes := result.FieldByIndex(result.shape.Field("notes").Index)
	existing, _ := reflect.TypeAssert[[]string](notes)
	notes.Set(reflect.ValueOf(slices.Concat(existing, added)))
	return result
}

func pageNotes(page value) []string {
	offset, total := page.FieldByName("Offset").Int(), page.FieldByName("Total").Int()
	returned := int64(page.items().Len())
	if offset+returned >= total {
		return nil
	}
	argument := page.field.Tag.Get("offset")
	if argument == "" {
		argument = "offset"
	}
	return []string{fmt.Sprintf("%s holds %s of %s entries, from %s %d; totals cover all of them. Pass %s=%d for the next ones.",
		page.field.Name, human.Number(returned), human.Number(total), argument, offset, argument, offset+returned)}
}

// loss is what one field gave up, summed over everywhere it occurs.
type loss struct {
	field       *shape.Field
	places      int
	kept, total int // both 0 for text
}

type losses []loss

func (l *losses) add(v value, kept, total int) {
	at := slices.IndexFunc(*l, func(known loss) bool { return known.field == v.field })
	if at < 0 {
		at, *l = len(*l), append(*l, loss{field: v.field})
	}
	known := &(*l)[at]
	known.places, known.kept, known.total = known.places+1, known.kept+kept, known.total+total
}

func (l loss) note(limit int) string {
	what := fmt.Sprintf("was cut to %s of %s entries", human.Number(l.kept), human.Number(l.total))
	switch {
	case l.total == 0:
		what = "was shortened"
	case l.field.Tag.Get("cut") == "thin":
		what = fmt.Sprintf("was thinned evenly to %s of %s entries", human.Number(l.kept), human.Number(l.total))
	case l.places > 1:
		what = fmt.Sprintf("lost %s entries in %d places", human.Number(l.total-l.kept), l.places)
	}
	advice := l.field.Tag.Get("more")
	if advice == "" {
		advice = "Narrow the request to see the rest."
	}
	return fmt.Sprintf("%s %s to keep the result within %s bytes. %s", l.field.Name, what, human.Number(limit), advice)
}
