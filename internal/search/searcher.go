package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/textfile"
)

// A Searcher runs commands on one snapshot, and shares directory listings and file
// contents between them. It is safe for concurrent use.
type Searcher struct {
	files *snapshot.Snapshot
	// readFile returns a file's bytes. findExcludedLines returns the 1-based numbers
	// of the lines of a file that searches must not see.
	readFile          func(snapshot.Entry) ([]byte, error)
	findExcludedLines func(path string, data []byte) []int

	// inputLists and loaders map a selection and a path to a function that runs once.
	inputLists, loaders sync.Map
}

// NewSearcher returns a Searcher for files.
func NewSearcher(files *snapshot.Snapshot, readFile func(snapshot.Entry) ([]byte, error), findExcludedLines func(path string, data []byte) []int) *Searcher {
	return &Searcher{files: files, readFile: readFile, findExcludedLines: findExcludedLines}
}

// A file is one file as each program reads it: ripgrep decodes by the byte order mark, and grep does not.
type file struct {
	raw, decoded *content
	// rawNUL and decodedNUL are the offsets of the first NUL, or -1.
	rawNUL, decodedNUL int
}

func (s *Searcher) getLoader(e snapshot.Entry) func() (file, error) {
	loader, _ := s.loaders.LoadOrStore(e.Path, sync.OnceValues(func() (file, error) {
		data, err := s.readFile(e)
		f := file{raw: s.newContent(e.Path, data), rawNUL: bytes.IndexByte(data, 0)}
		f.decoded, f.decodedNUL = f.raw, f.rawNUL
		if decoded := textfile.ToUTF8(data); len(decoded) != len(data) {
			f.decoded, f.decodedNUL = s.newContent(e.Path, decoded), bytes.IndexByte(decoded, 0)
		}
		return f, err
	}))
	return loader.(func() (file, error))
}

func (s *Searcher) newContent(path string, data []byte) *content {
	c := newContent(data)
	if excluded := s.findExcludedLines(path, data); len(excluded) > 0 {
		c.excludedOffsets = map[int]bool{}
		for start, line := 0, 1; start < len(data); start, line = findLineEnd(data, start)+1, line+1 {
			if _, found := slices.BinarySearch(excluded, line); found {
				c.excludedOffsets[start] = true
			}
		}
	}
	return c
}

// Run returns the output of command. A Command must not run concurrently with itself.
func (s *Searcher) Run(ctx context.Context, command Command) (output []byte, err error) {
	for i, stage := range command.stages {
		if output, err = s.runStage(ctx, stage, output, i == 0); err != nil {
			return nil, err
		}
	}
	return output, nil
}

// HasInput reports whether the first stage of command gives any output when its pattern is ".".
func (s *Searcher) HasInput(ctx context.Context, command Command) (bool, error) {
	control := *command.stages[0]
	control.invert, control.stopsAtFirstOutput = false, true
	control.matcher, _ = compileMatcher(patternOptions{patterns: []string{"."}}) // the pattern is valid
	output, err := s.runStage(ctx, &control, nil, true)
	return CountLines(output) > 0, err
}

// CountLines returns the number of non-blank lines in output.
func CountLines(output []byte) (count int) {
	for line := range bytes.Lines(output) {
		if len(bytes.TrimSpace(line)) > 0 {
			count++
		}
	}
	return count
}

func (s *Searcher) runStage(ctx context.Context, st *stage, stdin []byte, isFirst bool) ([]byte, error) {
	selected := st.selection
	if len(selected.operands) == 0 {
		// "" is the root, printed without "./".
		if selected.operands = []string{"-"}; st.recursive && (isFirst || !st.isRipgrep) {
			selected.operands = []string{""}
		}
	} else if slices.Contains(selected.operands, "") {
		return nil, errors.New("an operand is empty")
	}
	list, _ := s.inputLists.LoadOrStore(fmt.Sprintf("%#v", selected), sync.OnceValues(func() ([]input, error) { return s.listInputs(selected) }))
	inputs, err := list.(func() ([]input, error))()
	if err != nil {
		return nil, err
	}
	p := printer{stage: st, ctx: ctx}
	for _, in := range inputs {
		var f file
		if in.load == nil {
			f, in.name, stdin = file{raw: newContent(stdin), rawNUL: -1, decodedNUL: -1}, st.label, nil
			f.decoded = f.raw
		} else if f, err = in.load(); err != nil {
			return nil, err
		}
		showsName := st.showsFilename || !st.hidesFilename && (in.isImplicit || len(selected.operands) > 1)
		if err := p.printFile(f, in, showsName); err != nil || p.isComplete() {
			return p.output, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return p.output, nil
}

// printFile applies each program's rules for a binary file, which is one with a NUL.
func (p *printer) printFile(f file, in input, showsName bool) error {
	const ripgrepBufferSize = 64 << 10
	c, firstNUL := f.raw, f.rawNUL
	if p.isRipgrep {
		c, firstNUL = f.decoded, f.decodedNUL
	}
	switch {
	case firstNUL < 0 || p.treatsBinaryAsText:
		return p.printInput(c, in.name, showsName, false)
	case p.skipsBinary:
		return p.printInput(newContent(nil), in.name, showsName, true)
	case !p.isRipgrep && p.mode == modeLines:
		return nil // grep reports the match on stderr only
	case !p.isRipgrep:
		return p.printInput(newContent(bytes.ReplaceAll(c.data, []byte{0}, []byte("\n"))), in.name, showsName, true)
	case in.isImplicit && firstNUL < ripgrepBufferSize:
		return nil
	}
	return p.scanLines(c, func(int, int) (bool, error) {
		return false, newUnsupportedError("a match in the binary file " + in.name + " without -a")
	})
}
