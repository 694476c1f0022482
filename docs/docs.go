// Package docs holds the user's pages of the manual inside the binary, and turns them into HTML for /help.
package docs

import (
	"bytes"
	"embed"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

//go:embed *.md *.yaml *.yml wall.png
var files embed.FS

// Contents is the page that lists the others.
const Contents = "README"

type Page struct {
	Title string
	HTML  string
}

// File returns a picture or an example that a page links to.
func File(name string) ([]byte, error) { return files.ReadFile(name) }

// Render takes a page's name without its extension.
func Render(name string) (Page, error) {
	source, err := files.ReadFile(name + ".md")
	if err != nil {
		return Page{}, err
	}
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.Table),
		goldmark.WithParserOptions(parser.WithAutoHeadingID(), parser.WithASTTransformers(util.Prioritized(helpLinks{}, 0))),
	)
	var html bytes.Buffer
	err = markdown.Convert(source, &html)
	heading, _, _ := strings.Cut(string(source), "\n")
	return Page{Title: strings.TrimSpace(strings.TrimPrefix(heading, "#")), HTML: html.String()}, err
}

// helpLinks turns links between files, which work in the repository, into addresses under /help.
type helpLinks struct{}

func (helpLinks) Transform(page *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Link:
			if entering {
				node.Destination = helpAddress(string(node.Destination))
			}
		case *ast.Image:
			if entering {
				node.Destination = helpAddress(string(node.Destination))
			}
		}
		return ast.WalkContinue, nil
	})
}

func helpAddress(link string) []byte {
	if strings.HasPrefix(link, "#") || strings.Contains(link, "://") {
		return []byte(link)
	}
	return []byte("/help/" + strings.Replace(link, ".md", "", 1))
}
