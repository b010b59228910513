package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"oslens.invalid/oslens.git/core/tool"
)

// largestResult bounds one value, and all rows together.
const largestResult = 4 << 20

type queryInput struct {
	SQL   string `json:"sql" minLength:"1" maxLength:"10000" description:"One SELECT, with or without WITH."`
	Limit int    `json:"limit" default:"100" minimum:"1" maximum:"1000" description:"Most rows to return."`
}

type queryOutput struct {
	tool.Result
	Columns []string `json:"columns" verbatim:"true"`
	Rows    [][]any  `json:"rows" more:"Select fewer rows, or substr() of long values."`
}

func (x *index) queryDatabase(ctx context.Context, in queryInput) (queryOutput, error) {
	db, err := x.open("ro") // a connection of its own, so that no query leaves anything for the next
	if err != nil {
		return queryOutput{}, err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return queryOutput{}, err
	}
	defer conn.Close()
	if err := confine(ctx, conn); err != nil {
		return queryOutput{}, err
	}

	// The driver can interrupt all of an Exec, but a Query only until its first row.
	query := strings.TrimRight(in.SQL, "; \t\r\n")
	if _, err := conn.ExecContext(ctx, fmt.Sprintf("CREATE TEMP TABLE result AS SELECT * FROM (\n%s\n) LIMIT %d", query, in.Limit+1)); err != nil {
		return queryOutput{}, cmp.Or(ctx.Err(), explain(err))
	}
	return readResult(ctx, conn, in.Limit)
}

// confine leaves it to SQLite to refuse what a query may not do.
func confine(ctx context.Context, conn *sql.Conn) error {
	const pageSize = 4096
	_, pagesErr := conn.ExecContext(ctx, fmt.Sprintf("PRAGMA temp.max_page_count = %d", largestResult/pageSize))
	_, lengthErr := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_LENGTH, largestResult)
	_, columnsErr := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_COLUMN, 50)
	return errors.Join(pagesErr, lengthErr, columnsErr, conn.Raw(func(driver any) error {
		return driver.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(authorize)
	}))
}

// authorize is asked about each step of a statement as SQLite compiles it. A
// read-only file alone would still let ATTACH and VACUUM INTO reach other files.
func authorize(action sqlite.AuthorizerActionCode, object, _, database, _ string) sqlite.AuthorizerReturnCode {
	allowed := false
	switch action {
	case sqlite.AuthSelect, sqlite.AuthRead, sqlite.AuthFunction, sqlite.AuthRecursive:
		allowed = true
	case sqlite.AuthPragma:
		allowed = object == "data_version" // FTS5 reads it
	case sqlite.AuthCreateTempTable:
		allowed = object == "result"
	case sqlite.AuthInsert, sqlite.AuthUpdate:
		allowed = database == "temp" && object == "sqlite_temp_master" // the entry for that table
	default:
	}
	if allowed {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

func explain(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && (cause.Code() == sqlite3.SQLITE_FULL || cause.Code() == sqlite3.SQLITE_TOOBIG) {
		return tool.Invalidf("the result is larger than %d MiB; select less", largestResult>>20)
	}
	return tool.Invalidf("sql must be one SELECT that only reads: %v", err)
}

func readResult(ctx context.Context, conn *sql.Conn, limit int) (queryOutput, error) {
	rows, err := conn.QueryContext(ctx, `SELECT * FROM temp.result`)
	if err != nil {
		return queryOutput{}, err
	}
	defer rows.Close()
	var out queryOutput
	if out.Columns, err = rows.Columns(); err != nil {
		return queryOutput{}, err
	}
	for rows.Next() {
		if len(out.Rows) == limit {
			out.Truncated = true
			out.Notef("There are more than %d rows; raise limit, or use OFFSET.", limit)
			break
		}
		row, cells := make([]any, len(out.Columns)), make([]any, len(out.Columns))
		for i := range row {
			cells[i] = &row[i]
		}
		if err := rows.Scan(cells...); err != nil {
			return queryOutput{}, err
		}
		for i := range row {
			row[i] = forJSON(row[i])
		}
		out.Rows = append(out.Rows, row)
	}
	out.Summary = fmt.Sprintf("Rows selected: %d.", len(out.Rows))
	return out, rows.Err()
}

// forJSON writes blobs and infinities, which JSON lacks, as text.
func forJSON(value any) any {
	switch value := value.(type) {
	case []byte:
		return fmt.Sprintf("x'%x'", value)
	case float64:
		if math.IsInf(value, 0) {
			return fmt.Sprint(value)
		}
	}
	return value
}
