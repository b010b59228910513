package report

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Section is a group of fields, or a table.
type Section struct {
	Title   string   `json:"title"`
	Fields  []Field  `json:"fields,omitempty"`
	Columns []Column `json:"columns,omitempty"`
}

// Field is one labelled value.
type Field struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Column is one column of a table. All columns of a table have as many cells.
type Column struct {
	Label   string   `json:"label"`
	Numeric bool     `json:"numeric"`
	Cells   []string `json:"cells"`
}

// Blank is a cell with no value.
const Blank = "-"

// Body is a result without the parts that every result has.
func Body(result Value) Value { return result.Without("summary", "notes", "truncated") }

// Sections arranges an object: its plain fields first, then a section for each
// object and each list of rows within it.
func Sections(object Value) []Section { return sections("", object) }

func sections(title string, object Value) []Section {
	own := Section{Title: title}
	var nested []Section
	for _, member := range object.Items {
		path := strings.TrimPrefix(title+" › "+strings.ReplaceAll(member.Key, "_", " "), " › ")
		switch {
		case member.Kind == Object && title != "" && isBrief(member):
			own.Fields = append(own.Fields, briefFields("", member)...)
		case member.Kind == Object && len(member.Items) > 0:
			nested = append(nested, sections(path, member)...)
		case member.Kind == List && slices.ContainsFunc(member.Items, func(row Value) bool { return row.Kind >= List }):
			nested = append(nested, Section{Title: path, Columns: Table(member)})
		default:
			own.Fields = append(own.Fields, Field{labelAmong(object, member), member.Words()})
		}
	}
	if own.Fields == nil {
		return nested
	}
	return append([]Section{own}, nested...)
}

// isBrief reports whether a value holds only a few figures at each level, too few for a section each.
func isBrief(v Value) bool {
	const few = 6
	return v.Kind != List && len(v.Items) <= few && !slices.ContainsFunc(v.Items, func(member Value) bool { return !isBrief(member) })
}

// briefFields gives a line to each innermost object.
func briefFields(prefix string, v Value) []Field {
	label := prefix + Label(v.Key)
	if !slices.ContainsFunc(v.Items, func(member Value) bool { return member.Kind == Object }) {
		return []Field{{label, v.Words()}}
	}
	var fields []Field
	for _, member := range v.Items {
		fields = append(fields, briefFields(label+" ", member)...)
	}
	return fields
}

// labelAmong keeps the unit in a label that would otherwise be a sibling's too.
func labelAmong(object, member Value) string {
	label := Label(member.Key)
	if _, hasUnit := unitOf(member.Key); hasUnit && slices.ContainsFunc(object.Items, func(sibling Value) bool {
		return sibling.Key != member.Key && Label(sibling.Key) == label
	}) {
		return strings.ReplaceAll(member.Key, "_", " ")
	}
	return label
}

// Table turns a list of rows into columns. Objects within a row are flattened,
// and a column in which nothing is known is left out.
func Table(rows Value) []Column {
	t := table{rows: len(rows.Items), position: map[string]int{}}
	for i, row := range rows.Items {
		if row.Kind != Object {
			t.set(i, "#", Value{Kind: Number, Text: strconv.Itoa(i)})
			row.Key = rows.Key
			row = Value{Kind: Object, Items: []Value{row}}
		}
		t.setMembers(i, "", row)
	}
	return slices.DeleteFunc(t.columns, func(c Column) bool { return c.Cells == nil })
}

type table struct {
	rows     int
	columns  []Column
	position map[string]int
}

func (t *table) setMembers(row int, prefix string, object Value) {
	for _, member := range object.Items {
		label := prefix + labelAmong(object, member)
		if member.Kind == Object {
			t.setMembers(row, label+" ", member)
		} else {
			t.set(row, label, member)
		}
	}
}

func (t *table) set(row int, label string, cell Value) {
	if _, seen := t.position[label]; !seen {
		t.position[label] = len(t.columns)
		t.columns = append(t.columns, Column{Label: label, Numeric: true})
	}
	if !cell.Known() || cell.Kind == List && len(cell.Items) == 0 {
		return
	}
	column := &t.columns[t.position[label]]
	if column.Cells == nil {
		column.Cells = slices.Repeat([]string{Blank}, t.rows)
	}
	column.Cells[row] = cell.Words()
	// Samples are a fraction of a second apart, and their date says nothing.
	if at, err := time.Parse(time.RFC3339, cell.Text); err == nil && cell.Key == "captured_at" {
		column.Cells[row] = at.UTC().Format("15:04:05.000Z")
	}
	column.Numeric = column.Numeric && cell.Kind == Number
}
