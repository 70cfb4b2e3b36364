package capture

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
	"go.yaml.in/yaml/v3"
)

// blockParser finds blocks only: passages keep their inline marks and [[links]] as written.
var blockParser = sync.OnceValue(func() parser.Parser {
	var ranked []util.PrioritizedValue[parser.BlockParser]
	for i, p := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(),
		parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewHTMLBlockParser(),
		parser.NewParagraphParser(),
	} {
		ranked = append(ranked, util.Prioritized(p, i))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(ranked...))
})

func readMarkdown(_ context.Context, f file, out emit) error {
	text, err := readText(f)
	if err != nil {
		return err
	}
	if err := checkNesting(text); err != nil {
		return err
	}
	matter, body := frontMatter(text)
	var names struct{ Title, Name string }
	_ = yaml.Unmarshal([]byte(matter), &names) // it is kept as text whether or not it parses
	doc := newDocument(out, oneLine(cmp.Or(names.Title, names.Name, f.stem())), "line")
	doc.block(matter, 2)

	line := 1 + strings.Count(text[:len(text)-len(body)], "\n")
	source := []byte(body)
	start := 0
	for node := range blockParser().Parse(source).Children() {
		end := len(body)
		if next := node.NextSibling(); next != nil {
			end = max(start, strings.LastIndexByte(body[:max(start, offsetOf(next))], '\n')+1)
		}
		switch node := node.(type) {
		case *ast.Heading:
			var title []byte
			for _, s := range node.Source() {
				title = append(title, source[s.Start:s.Stop]...)
			}
			doc.heading(node.Level, string(title), line)
		case *ast.ThematicBreak:
		default:
			doc.block(body[start:end], line)
		}
		line += strings.Count(body[start:end], "\n")
		start = end
	}
	return doc.flush()
}

// offsetOf looks inside paragraphs, which give up their own position once they are parsed.
func offsetOf(node ast.Node) int {
	if node.Pos() < 0 && node.HasChildren() {
		return node.FirstChild().Pos()
	}
	return node.Pos()
}

func frontMatter(text string) (matter, body string) {
	start, offset := 0, 0
	for line := range strings.Lines(text) {
		switch fence := strings.TrimRight(line, " \t\n") == "---"; {
		case offset == 0 && !fence:
			return "", text
		case offset == 0:
			start = len(line)
		case fence:
			return text[start:offset], text[offset+len(line):]
		}
		offset += len(line)
	}
	return "", text
}

// checkNesting refuses what would take the parser quadratic time.
func checkNesting(text string) error {
	n := 0
	for line := range strings.Lines(text) {
		n++
		marks := line[:len(line)-len(strings.TrimLeft(line, "> \t-+*.)0123456789"))]
		if len(marks) > maxNesting && len(marks) < len(strings.TrimRight(line, "\n")) &&
			strings.Count(marks, ">")+strings.Count(marks, "- ")+strings.Count(marks, "+ ")+
				strings.Count(marks, "* ")+strings.Count(marks, ". ")+strings.Count(marks, ") ") > maxNesting {
			return lineError(n, fmt.Errorf("lists or quotes are nested more than %d deep; flatten them", maxNesting))
		}
	}
	return nil
}
