package memory

import (
	"bytes"
	"iter"

	"gitnova/internal/ranking"
)

// A span is the byte range and first line of a paragraph. maxFileBytes keeps each
// value within 32 bits.
type span struct{ start, end, line int32 }

func (s span) slice(text []byte) []byte { return text[s.start:s.end] }

// splitParagraphs yields each run of non-blank lines.
func splitParagraphs(text []byte) iter.Seq[span] {
	return func(yield func(span) bool) {
		var open span
		var offset, number int32
		for line := range bytes.Lines(text) {
			number++
			switch blank := !isPrintableASCII(line[0]) && len(bytes.TrimSpace(line)) == 0; {
			case !blank && open.line == 0:
				open = span{start: offset, line: number}
			case blank && open.line > 0:
				if open.end = offset; !yield(open) {
					return
				}
				open = span{}
			}
			offset += int32(len(line))
		}
		if open.end = offset; open.line > 0 {
			yield(open)
		}
	}
}

func isPrintableASCII(b byte) bool { return ' ' < b && b <= '~' }

// A chunk is a paragraph that has at least one word.
type chunk struct {
	span
	// index is the chunk's position in its file, from 0.
	index     int32
	wordCount int32
}

// splitChunks calls countWords for each paragraph of text, and yields those that have words.
func splitChunks(text []byte, countWords func(paragraph []byte) int) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		var index int32
		for paragraph := range splitParagraphs(text) {
			if wordCount := countWords(paragraph.slice(text)); wordCount > 0 {
				if !yield(chunk{span: paragraph, index: index, wordCount: int32(wordCount)}) {
					return
				}
				index++
			}
		}
	}
}

// listChunks yields the chunks of text.
func listChunks(analyzer *ranking.Analyzer, text []byte) iter.Seq[chunk] {
	return splitChunks(text, func(paragraph []byte) int { return analyzer.VisitTerms(paragraph, func([]byte) {}) })
}
