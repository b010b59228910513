package main

import (
	"cmp"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"go.yaml.in/yaml/v3"
)

// document is one Markdown file, taken apart.
type document struct {
	id, title, markdown string
	modified            time.Time
	tags, links         []string
	frontMatter         map[string]string
	sections            []section
}

// section is a heading and the plain text up to the next one. Text before any heading has level 0.
type section struct {
	Level   int    `json:"level"`
	Heading string `json:"heading" verbatim:"true"`
	Text    string `json:"text" verbatim:"true"`
}

func parseDocument(id, markdown string, modified time.Time) document {
	d := document{id: id, markdown: markdown, modified: modified, frontMatter: map[string]string{}}
	source := []byte(d.takeFrontMatter(strings.ReplaceAll(strings.TrimPrefix(markdown, "\ufeff"), "\r\n", "\n")))

	var blocks [][]string // of each section
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		switch heading, isHeading := block.(*ast.Heading); {
		case isHeading:
			d.sections, blocks = append(d.sections, section{Level: heading.Level, Heading: d.flatten(block, source)}), append(blocks, nil)
			d.title = cmp.Or(d.title, d.sections[len(blocks)-1].Heading)
		case len(blocks) == 0:
			d.sections, blocks = []section{{}}, [][]string{{d.flatten(block, source)}}
		default:
			blocks[len(blocks)-1] = append(blocks[len(blocks)-1], d.flatten(block, source))
		}
	}
	for i := range d.sections {
		d.sections[i].Text = strings.TrimSpace(strings.Join(blocks[i], "\n\n"))
	}
	d.title = cmp.Or(d.title, path.Base(id))
	return d
}

// takeFrontMatter returns what follows the front matter. Something that only looks like it is text.
func (d *document) takeFrontMatter(markdown string) string {
	rest, opened := strings.CutPrefix(markdown, "---\n")
	header, body, closed := strings.Cut(rest+"\n", "\n---\n")
	var fields map[string]yaml.Node
	if !opened || !closed || yaml.Unmarshal([]byte(header), &fields) != nil {
		return markdown
	}
	for key, node := range fields {
		var list []string
		if node.Decode(&list) != nil {
			list = []string{node.Value}
		}
		d.frontMatter[key] = strings.Join(list, ", ")
	}
	d.title = d.frontMatter["title"]
	for tag := range strings.SplitSeq(d.frontMatter["tags"], ",") {
		if tag = normalTag(tag); tag != "" {
			d.tags = append(d.tags, tag)
		}
	}
	d.tags = slices.Compact(slices.Sorted(slices.Values(d.tags)))
	return body
}

func normalTag(tag string) string { return strings.ToLower(strings.TrimSpace(tag)) }

// flatten returns a block's text without its markup, and notes its links.
func (d *document) flatten(block ast.Node, source []byte) string {
	var plain strings.Builder
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			if node.Type() == ast.TypeBlock && !strings.HasSuffix(plain.String(), "\n") {
				plain.WriteByte('\n')
			}
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			plain.WriteString(literal(node, source))
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			plain.Write(node.Lines().Value(source))
		case *ast.Link:
			d.links = append(d.links, string(node.Destination))
		case *ast.AutoLink:
			d.links = append(d.links, string(node.URL(source)))
			plain.Write(node.Label(source))
		}
		return ast.WalkContinue, nil
	})
	return strings.TrimSpace(plain.String())
}

func literal(node *ast.Text, source []byte) string {
	value := string(node.Value(source))
	if !node.IsRaw() {
		value = html.UnescapeString(string(util.UnescapePunctuations([]byte(value))))
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		value += "\n"
	}
	return value
}

func (d document) plainText() string {
	var plain strings.Builder
	for _, s := range d.sections {
		fmt.Fprintf(&plain, "%s\n\n", strings.TrimSpace(s.Heading+"\n\n"+s.Text))
	}
	return strings.TrimSpace(plain.String())
}
