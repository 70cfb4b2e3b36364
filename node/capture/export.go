package capture

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
)

var errNoExport = fmt.Errorf("%w: it is no export of ChatGPT, Claude, mem0, engram or the MCP memory server; "+
	`for records of your own, write a .jsonl file with lines like {"text": "what to remember"}`, ErrUnknownFormat)

func readJSON(_ context.Context, f file, out emit) error {
	r := bufio.NewReader(decoded(f))
	// The reference memory server once gave its JSON Lines the name memory.json.
	if head, _ := r.Peek(16); bytes.Equal(head, []byte(`{"type":"entity"`)) {
		return records(r, out)
	}
	return export(r, out)
}

// readZip reads a ChatGPT or Claude export as it was downloaded.
func readZip(_ context.Context, f file, out emit) error {
	archive, err := zip.NewReader(f, f.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged (%w); download it again", err)
	}
	var members []*zip.File
	var size uint64
	for _, m := range archive.File {
		if ok, _ := path.Match("conversations*.json", path.Base(m.Name)); ok {
			if size += m.UncompressedSize64; size > MaxFile || m.UncompressedSize64 > MaxFile {
				return tooLarge("the unpacked export", MaxFile)
			}
			members = append(members, m)
		}
	}
	if members == nil {
		return fmt.Errorf("%w: the archive holds no conversations.json; unpack it and import the folder", ErrUnknownFormat)
	}
	for _, m := range members {
		r, err := m.Open()
		if err == nil {
			err = errors.Join(export(decoded(r), out), r.Close())
		}
		if err != nil {
			return fmt.Errorf("%q: %w", m.Name, err)
		}
	}
	return nil
}

// An exportReader walks a JSON document one record at a time, so that memory
// use follows the largest record and not the file.
type exportReader struct {
	source *bounded
	lines  lineCounter
	tokens *json.Decoder
	out    emit
	known  bool // a record of a known kind was seen, so that faults are real
}

func export(r io.Reader, out emit) error {
	e := &exportReader{out: out}
	e.source = &bounded{io.TeeReader(r, &e.lines), maxRecord, tooLarge("one record", maxRecord)}
	e.tokens = json.NewDecoder(e.source)
	err := e.document()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	switch {
	case errors.Is(err, errStopped), errors.Is(err, errNoExport):
		return err
	case err != nil && !e.known: // tsconfig.json, with its comments, is no broken export
		return fmt.Errorf("%w: %w", ErrUnknownFormat, lineError(e.line(), jsonError(err)))
	case err != nil:
		return lineError(e.line(), jsonError(err))
	case !e.known:
		return errNoExport
	}
	return nil
}

// recordLists are the members under which exports keep their records.
var recordLists = []string{"results", "memories", "sessions", "observations", "prompts", "entities", "relations", "conversations"}

func (e *exportReader) document() error {
	open, err := e.tokens.Token()
	if err != nil {
		return err
	}
	if open == json.Delim('[') {
		return e.list("")
	}
	for open == json.Delim('{') && e.tokens.More() {
		key, err := e.tokens.Token()
		if err != nil {
			return err
		}
		if name, _ := key.(string); !slices.Contains(recordLists, strings.ToLower(name)) {
			err = e.tokens.Decode(new(json.RawMessage))
		} else if err = e.member(strings.ToLower(name)); errors.Is(err, errNoExport) && e.known {
			return fmt.Errorf("%q holds records of an unknown kind; remove it", name)
		}
		if err != nil {
			return err
		}
	}
	_, err = e.tokens.Token()
	return err
}

func (e *exportReader) member(name string) error {
	value, err := e.tokens.Token()
	if err != nil || value == nil {
		return err
	}
	if value != json.Delim('[') {
		return errNoExport
	}
	return e.list(ofTitle + name)
}

func (e *exportReader) list(of string) error {
	for n := 1; e.tokens.More(); n++ {
		e.source.left = maxRecord
		passages, err := e.record("record " + strconv.Itoa(n) + of)
		if errors.Is(err, errNoExport) && !e.known {
			return err
		} else if errors.Is(err, errNoExport) {
			err = errors.New("it is of another kind than those before it; remove it")
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", n, err)
		}
		if err := emitCut(e.out, turns{}, passages...); err != nil {
			return err
		}
	}
	_, err := e.tokens.Token()
	return err
}

func (e *exportReader) record(place string) ([]Passage, error) {
	var r struct {
		memory
		chatGPTExport
		claudeExport
	}
	err := e.tokens.Decode(&r)
	passages, isMemory := r.passages(place)
	known := isMemory || r.Mapping != nil || r.ChatMessages != nil
	e.known = e.known || known
	switch {
	case err != nil:
		return nil, err
	case !known:
		return nil, errNoExport
	case r.Mapping != nil:
		c, err := r.chatGPTExport.chat(string(r.ID), r.Title)
		if err != nil {
			return nil, err
		}
		return c.shownBranch()
	case r.ChatMessages != nil:
		return r.claudeExport.chat(r.Name).shownBranch()
	}
	return passages, nil
}

// line is where the decoder stands: at the start of a record that does not parse.
func (e *exportReader) line() int {
	ahead, _ := io.ReadAll(e.tokens.Buffered())
	return 1 + int(e.lines) - bytes.Count(bytes.TrimLeft(ahead, ", \t\r\n"), []byte("\n"))
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
