package memory

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"gitnova/internal/ranking"
	"gitnova/internal/textfile"
)

// maxInputBytes limits a draft or a gold set, because each of its paragraphs or
// rows is scored against the whole corpus.
const maxInputBytes = 1 << 20

// minCandidateWords is the length below which a paragraph of a draft is not searched for.
const minCandidateWords = 3

// ErrEmptyDraft means that every paragraph of a draft is too short to search for.
var ErrEmptyDraft = errors.New("no paragraph of three or more words")

// ReadDraft returns the paragraphs to search for in the file at path, or of stdin if path is "-".
func ReadDraft(path string, stdin io.Reader) ([][]byte, error) {
	name, text, err := readInput(path, stdin)
	if err != nil {
		return nil, err
	}
	var chunks [][]byte
	for current := range listChunks(new(ranking.Analyzer), text) {
		if current.wordCount >= minCandidateWords {
			chunks = append(chunks, current.slice(text))
		}
	}
	if len(chunks) == 0 {
		return nil, fmt.Errorf("%s contains %w", name, ErrEmptyDraft)
	}
	return chunks, nil
}

// readInput returns the decoded text of path, or of stdin if path is "-", and a
// name for it in error messages.
func readInput(path string, stdin io.Reader) (name string, text []byte, err error) {
	if path == "-" {
		name = "standard input"
		text, err = textfile.Read(stdin, name, maxInputBytes)
	} else {
		name = path
		text, err = textfile.ReadFile(path, maxInputBytes)
	}
	if err != nil {
		return name, nil, err
	}
	if text, err = normalizeLineEndings(name, text); err == nil && !utf8.Valid(text) {
		err = fmt.Errorf("%s is not UTF-8; save it as UTF-8", name)
	}
	return name, text, err
}
