package main

import (
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/url"
)

const homePage = `<!doctype html><meta charset="utf-8"><title>Knowledge</title>
<ul>{{range .}}<li><a href="/documents/{{pathEscape .ID}}">{{.Title}}</a>{{end}}</ul>`

// newSite is the application as it was before MCP. Its pages are public.
func newSite(index *index) *http.ServeMux {
	home := template.Must(template.New("home").Funcs(template.FuncMap{"pathEscape": url.PathEscape}).Parse(homePage))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		entries, err := index.entries(r.Context(), "")
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = home.Execute(w, entries) // fails only when the reader has gone
	})
	mux.HandleFunc("GET /documents/{id...}", func(w http.ResponseWriter, r *http.Request) {
		switch found, err := index.document(r.Context(), r.PathValue("id")); {
		case errors.Is(err, errNoDocument):
			http.NotFound(w, r)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			_, _ = io.WriteString(w, found.markdown)
		}
	})
	return mux
}
