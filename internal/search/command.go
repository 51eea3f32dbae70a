// Package search evaluates a pipeline of grep and rg commands in process, over a
// snapshot. It produces the output of GNU grep in a UTF-8 locale, or of ripgrep
// writing to a pipe. Anything that it cannot reproduce is an error, never a count.
package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/lazyregexp"
)

// maxCommandBytes bounds a command, and so the size of its regular expressions.
const maxCommandBytes = 16 << 10

// ErrUnsafe wraps the error for a command that is not a plain search of the repository.
var ErrUnsafe = errors.New("not a plain search")

func newUnsafeError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnsafe, fmt.Sprintf(format, args...))
}

func newUnsupportedError(feature string) error { return fmt.Errorf("%s is not supported", feature) }

// A Command is a parsed pipeline.
type Command struct{ stages []*stage }

// Parse parses a pipeline with POSIX shell quoting and no expansion.
func Parse(text string) (Command, error) {
	if len(text) > maxCommandBytes {
		return Command{}, fmt.Errorf("the command exceeds %d bytes", maxCommandBytes)
	}
	pipeline, err := splitPipeline(text)
	if err != nil {
		return Command{}, err
	}
	var command Command
	var problems []error
	for _, words := range pipeline {
		s, err := parseStage(words)
		if errors.Is(err, ErrUnsafe) {
			return Command{}, err
		} else if err != nil {
			problems = append(problems, err)
		}
		command.stages = append(command.stages, s)
	}
	if len(problems) > 0 {
		return Command{}, problems[0]
	}
	return command, nil
}

var getBracePattern = lazyregexp.New(`\{[^ {}]*(,|\.\.)[^ {}]*\}`)

// splitPipeline returns the words of each stage.
func splitPipeline(text string) (pipeline [][]string, err error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	// unquoted has the unquoted bytes of every word, and a space after each word.
	var unquoted []byte
	endWord := func() {
		if word != nil {
			words, word, unquoted = append(words, string(word)), nil, append(unquoted, ' ')
		}
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			word = append(word, c)
		case c == '\\' && i+1 < len(text) && (quote == 0 || strings.IndexByte("$`\"\\", text[i+1]) >= 0):
			i++
			word = append(word, text[i])
		case c == '$' || c == '`' || quote == 0 && strings.IndexByte(";&<>()", c) >= 0:
			return nil, newUnsafeError("a shell would interpret %q; put it in single quotes", c)
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			if quote = c; word == nil {
				word = []byte{}
			}
		case c == ' ' || c == '\t':
			endWord()
		case c == '|':
			endWord()
			pipeline, words = append(pipeline, words), nil
		default:
			word, unquoted = append(word, c), append(unquoted, c)
		}
	}
	if quote != 0 {
		return nil, newUnsafeError("unterminated %c quote", quote)
	}
	if braces := getBracePattern().Find(unquoted); braces != nil {
		return nil, fmt.Errorf("%w; write each value, or quote the braces", newUnsupportedError("the brace expansion "+string(braces)))
	}
	endWord()
	return append(pipeline, words), nil
}

func checkWord(word string) error {
	if strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~") || slices.Contains(strings.Split(word, "/"), "..") {
		return newUnsafeError("the word %q starts with / or ~, or has a .. segment; in a pattern, write [/], [~] or [.][.]", word)
	}
	return nil
}

// HasGitSegment reports whether a segment of path is .git, in any letter case.
func HasGitSegment(path string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(strings.ToLower(path), `\`, "/"), "/"), ".git")
}
