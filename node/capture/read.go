package capture

import (
	"context"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// ErrUnknownFormat marks a sound file that holds nothing to import, such as a
// package.json. It is an error for a file that was named, and none inside a folder.
var ErrUnknownFormat = errors.New("not a format that kith imports")

type file struct {
	*io.SectionReader
	name string // without its folder
}

func (f file) stem() string { return strings.TrimSuffix(f.name, filepath.Ext(f.name)) }

type reader func(context.Context, file, emit) error

// Read cuts a file into passages. Its name gives the format, and any other
// name is read as plain text. The sequence ends at its first error.
func Read(ctx context.Context, name string, content *io.SectionReader) iter.Seq2[Passage, error] {
	return stream(func(out emit) error {
		if content.Size() > MaxFile {
			return tooLarge("the file", MaxFile)
		}
		read := readerFor(name)
		if read == nil {
			read = readPlain
		}
		return read(ctx, file{io.NewSectionReader(content, 0, content.Size()), filepath.Base(name)}, func(p Passage) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return out(p)
		})
	})
}

// IsExport reports whether a file of this name carries records from elsewhere,
// which outlive the file. The passages of any other file live and die with it.
func IsExport(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".zip", ".zst"}, strings.ToLower(filepath.Ext(name)))
}

func readerFor(name string) reader {
	name = strings.ToLower(filepath.Base(name))
	switch ext := filepath.Ext(name); ext {
	case ".md", ".markdown", ".mdx", ".mdc":
		return readMarkdown
	case ".html", ".htm", ".xhtml":
		return readHTML
	case ".pdf":
		return readPDF
	case ".docx":
		return readDOCX
	case ".csv", ".tsv":
		return readCSV
	case ".json":
		return readJSON
	case ".jsonl", ".ndjson":
		return readRecords
	case ".zip":
		return readZip
	case ".zst":
		if strings.HasSuffix(name, ".jsonl.zst") {
			return readPackedRecords
		}
	case "":
		if strings.Contains(plainNames, " "+name+" ") {
			return readPlain
		}
	default:
		if strings.Contains(plainEndings, " "+ext[1:]+" ") && !strings.Contains(name, ".min.") {
			return readPlain
		}
	}
	return nil
}

// Settings files (YAML, TOML, INI, .env) are left out: they are where passwords live.
const (
	plainNames   = " readme changelog notes todo makefile dockerfile justfile "
	plainEndings = " txt text rst org adoc tex" +
		" c h cc cpp hpp cs clj css dart el erl ex exs fs go graphql hs java jl js jsx mjs cjs kt kts lua m ml mm nix" +
		" php pl proto ps1 py r rb rs scala scss sh bash sql svelte swift tf ts tsx vue zig "
)
