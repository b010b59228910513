package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

var errNoDocument = errors.New("no such document")

type entry struct {
	ID      string `json:"id" verbatim:"true"`
	Title   string `json:"title" verbatim:"true"`
	Snippet string `json:"snippet,omitempty" verbatim:"true"`
}

type tagCount struct {
	Tag       string `json:"tag" verbatim:"true"`
	Documents int    `json:"documents"`
}

func (x *index) document(ctx context.Context, id string) (document, error) {
	var markdown, modifiedAt string
	err := x.db.QueryRowContext(ctx, `SELECT markdown, modified_at FROM documents WHERE id = ?`, id).Scan(&markdown, &modifiedAt)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: %q; list_documents gives the ids", errNoDocument, id)
	}
	if err != nil {
		return document{}, err
	}
	modified, err := time.Parse(time.RFC3339, modifiedAt)
	return parseDocument(id, markdown, modified), err
}

// entries lists the documents that have a tag or, if it is empty, all of them.
func (x *index) entries(ctx context.Context, tag string) ([]entry, error) {
	return collect(ctx, x.db, func(e *entry) []any { return []any{&e.ID, &e.Title} },
		`SELECT id, title FROM documents WHERE ?1 = '' OR id IN (SELECT id FROM tags WHERE tag = ?1) ORDER BY id`, tag)
}

func (x *index) tags(ctx context.Context) ([]tagCount, error) {
	return collect(ctx, x.db, func(t *tagCount) []any { return []any{&t.Tag, &t.Documents} },
		`SELECT tag, count(*) FROM tags GROUP BY tag ORDER BY 2 DESC, tag`)
}

// search ranks the documents that hold any of the words. Each word is quoted,
// so that what FTS5 would take for syntax is only text.
func (x *index) search(ctx context.Context, query string, limit int) ([]entry, error) {
	words := strings.FieldsFunc(query, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' })
	return collect(ctx, x.db, func(e *entry) []any { return []any{&e.ID, &e.Title, &e.Snippet} },
		`SELECT id, title, snippet(search, 2, '', '', '…', 24) FROM search WHERE search MATCH ? ORDER BY bm25(search, 0, 5, 1), id LIMIT ?`,
		`"`+strings.Join(words, `" OR "`)+`"`, limit)
}

// collect scans each row into the fields of a new T.
func collect[T any](ctx context.Context, db *sql.DB, fields func(*T) []any, query string, values ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, values...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
