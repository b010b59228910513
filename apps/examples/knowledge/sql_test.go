package main

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/tool/tooltest"
)

const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `

func TestQueryReads(t *testing.T) {
	query := toolsOf(t, "notes")["query_database"]
	for statement, want := range map[string][][]any{
		`SELECT 1, 2.5, 'DROP TABLE', NULL, x'00ff', 1e999;`:             {{1.0, 2.5, "DROP TABLE", nil, "x'00ff'", "+Inf"}},
		`SELECT id FROM search WHERE search MATCH 'victim' -- full text`: {{"runbooks/out-of-memory.md"}},
		`SELECT DISTINCT tag FROM tags ORDER BY tag DESC LIMIT 2`:        {{"storage"}, {"runbook"}},
		`SELECT value FROM json_each('[7]')`:                             {{7.0}},
		`SELECT name FROM sqlite_schema WHERE name = 'tags'`:             {{"tags"}},
		`SELECT id FROM documents WHERE 0`:                               {},
	} {
		assert.Equal(t, want, tooltest.Call[queryOutput](t, query, argument("sql", statement)).Rows, statement)
	}
}

func TestDatabaseRefusesAllButReading(t *testing.T) {
	query := toolsOf(t, "notes")["query_database"]
	other := filepath.Join(t.TempDir(), "other.db")
	for _, statement := range []string{
		`DELETE FROM documents`, `UPDATE documents SET title = ''`, `DROP TABLE tags`, `CREATE TABLE t (x)`,
		`WITH x AS (SELECT 1) DELETE FROM tags RETURNING id`, `INSERT INTO search (search) VALUES ('rebuild')`,
		`ATTACH '` + other + `' AS other`, `VACUUM INTO '` + other + `'`,
		`PRAGMA query_only = off`, `PRAGMA temp.max_page_count = 1000000`, `CREATE TEMP VIEW v AS SELECT 1`, `BEGIN`,
	} {
		_ = tooltest.Fail(t, query, argument("sql", statement))
		_ = tooltest.Fail(t, query, argument("sql", "SELECT 1; "+statement))
		// Closing the parenthesis that the tool opens gets a statement past the parser, to the authorizer.
		err := tooltest.Fail(t, query, argument("sql", "SELECT 1); "+statement+"; SELECT (1"))
		assert.Regexp(t, "not authorized|authorization denied", err.Error(), statement)
	}
	assert.NoFileExists(t, other)
	assert.Equal(t, [][]any{{3.0}}, tooltest.Call[queryOutput](t, query, `{"sql": "SELECT count(*) FROM documents"}`).Rows)
}

func TestResultsAreBounded(t *testing.T) {
	query := toolsOf(t, "notes")["query_database"]

	out := tooltest.Call[queryOutput](t, query, argument("sql", endless+`SELECT i FROM n`))
	assert.Len(t, out.Rows, 100)
	assert.True(t, out.Truncated)

	out = tooltest.Call[queryOutput](t, query, argument("sql", `SELECT 1 UNION ALL SELECT hex(zeroblob(100000))`))
	assert.Equal(t, [][]any{{1.0}}, out.Rows)
	assert.True(t, out.Truncated)

	for _, statement := range []string{`SELECT zeroblob(1000000000)`, endless + `SELECT zeroblob(1000000) FROM n`} {
		assert.ErrorContains(t, tooltest.Fail(t, query, argument("sql", statement)), "larger than 4 MiB", statement)
	}
}

func TestEndlessQueriesEndWithTheirContext(t *testing.T) {
	query := toolsOf(t, "notes")["query_database"]
	for _, statement := range []string{endless + `SELECT count(*) FROM n`, endless + `SELECT i FROM n WHERE i = 1`} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err := query.Call(ctx, []byte(argument("sql", statement)))
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded, statement)
	}
}
