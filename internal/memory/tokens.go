package memory

import (
	"slices"

	"gitnova/internal/parallel"
	"gitnova/internal/ranking"
)

// A tokenizedCorpus is the result of the only pass over the text of the files. Indexes,
// statistics and feedback are computed from it.
type tokenizedCorpus struct {
	files []*tokenizedFile
	// segments partition files.
	segments                           []*segment
	totalLength, chunkCount, wordCount int
}

// A segment holds the files that one worker tokenized. Its ids depend on scheduling, so
// no result may depend on their order.
type segment struct {
	lexicon *ranking.Lexicon
	files   []*tokenizedFile
}

type tokenizedFile struct {
	*file
	// document is the file's index in the corpus.
	document int32
	lexicon  *ranking.Lexicon
	// tokenIDs has the tokens of the chunks, and titleTokenIDs those of the title.
	tokenIDs, titleTokenIDs []int32
	chunks                  []tokenizedChunk
	// length includes the weighted title, and wordCount does not.
	length, wordCount int
}

// A tokenizedChunk is a chunk and the range of its tokens in the tokenIDs of its file.
type tokenizedChunk struct {
	chunk
	tokenStart, tokenEnd int32
}

func (f *tokenizedFile) getTokenIDs(c tokenizedChunk) []int32 {
	return f.tokenIDs[c.tokenStart:c.tokenEnd]
}

// A segmentBuilder reuses the memory of tokenIDs and chunks for each file.
type segmentBuilder struct {
	segment
	tokenIDs []int32
	chunks   []tokenizedChunk
}

func (b *segmentBuilder) addFile(f *file, document int32) *tokenizedFile {
	t := &tokenizedFile{file: f, document: document, lexicon: b.lexicon}
	b.tokenIDs, b.chunks = b.tokenIDs[:0], b.chunks[:0]
	var start int
	for current := range splitChunks(f.text, func(paragraph []byte) (wordCount int) {
		start = len(b.tokenIDs)
		b.tokenIDs, wordCount = b.lexicon.AppendTokenIDs(b.tokenIDs, paragraph)
		return wordCount
	}) {
		b.chunks = append(b.chunks, tokenizedChunk{current, int32(start), int32(len(b.tokenIDs))})
		t.wordCount += int(current.wordCount)
	}
	var titleWordCount int
	t.titleTokenIDs, titleWordCount = b.lexicon.AppendTokenIDs(nil, f.getTitle())
	t.tokenIDs, t.chunks, t.length = slices.Clone(b.tokenIDs), slices.Clone(b.chunks), t.wordCount+ranking.TitleWeight*titleWordCount
	b.files = append(b.files, t)
	return t
}

func tokenizeFiles(files []*file) *tokenizedCorpus {
	c := &tokenizedCorpus{files: make([]*tokenizedFile, len(files))}
	byteCount := 0
	for _, f := range files {
		byteCount += len(f.text)
	}
	builders := parallel.Workers(len(files), func() *segmentBuilder {
		return &segmentBuilder{segment: segment{lexicon: ranking.NewLexicon(byteCount)}}
	},
		func(builder *segmentBuilder, i int) { c.files[i] = builder.addFile(files[i], int32(i)) })
	for _, builder := range builders {
		c.segments = append(c.segments, new(builder.segment))
	}
	for _, f := range c.files {
		c.totalLength, c.chunkCount, c.wordCount = c.totalLength+f.length, c.chunkCount+len(f.chunks), c.wordCount+f.wordCount
	}
	return c
}
