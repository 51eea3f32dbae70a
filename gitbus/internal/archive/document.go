package archive

import (
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/varint"
)

func (a *Archive) getRecord(document int32) record {
	s, index := a.locate(document)
	return s.records.getItem(index)
}

// GetField returns a header value of document, which the caller must not modify.
func (a *Archive) GetField(document int32, field Field) []byte {
	return a.getRecord(document).getField(field)
}

// GetUnixTime returns the time of document. An undated note has that of the zero time.Time.
func (a *Archive) GetUnixTime(document int32) int64 { return a.getRecord(document).getUnixTime() }

// GetPosition returns the sort key of document.
func (a *Archive) GetPosition(document int32) Position { return a.getRecord(document).getPosition() }

// GetEntry returns the file of document.
func (a *Archive) GetEntry(document int32) git.Entry {
	blobID, _ := git.ParseID(string(a.GetField(document, fieldBlobID))) // encodeRecord wrote a valid id
	return git.Entry{Path: string(a.GetField(document, fieldPath)), File: git.File{Mode: git.Regular, ID: blobID}}
}

// SkipThrough returns the documents, a subsequence of Order, that are after position.
func (a *Archive) SkipThrough(documents []int32, position Position) []int32 {
	index, found := a.findPosition(documents, position)
	if found {
		index++
	}
	return documents[index:]
}

func (a *Archive) findPosition(documents []int32, position Position) (index int, found bool) {
	return slices.BinarySearchFunc(documents, position, func(document int32, position Position) int { return a.GetPosition(document).compare(position) })
}

// FindThreadRoots returns, by document, the first note of its thread. A note belongs
// to the thread of the first of its Re values that names a note.
func (a *Archive) FindThreadRoots() []int32 {
	const unknown = -1
	parents := a.findParents()
	roots := slices.Repeat([]int32{unknown}, len(parents))
	var chain []int32
	for _, document := range slices.Backward(a.Order) {
		// Each visited note is its own root at first, so a cycle ends where it closes.
		for chain = chain[:0]; roots[document] == unknown; document = parents[document] {
			roots[document], chain = document, append(chain, document)
		}
		for _, descendant := range chain {
			roots[descendant] = roots[document]
		}
	}
	return roots
}

// findParents returns, by document, the note that it answers, or else itself.
func (a *Archive) findParents() []int32 {
	const noDocument = -1
	type reference struct {
		document    int32
		targetIndex int
	}
	var references []reference
	indexByTarget, hasPathTarget := map[string]int{}, false
	parents := make([]int32, rankingIndex{a}.CountDocuments())
	for _, document := range a.Order {
		parents[document] = document
		for target, rest, found := varint.CutField(a.getRecord(document).skipFields(fieldFirstRe)); found; target, rest, found = varint.CutField(rest) {
			index, isKnown := indexByTarget[string(target)]
			if !isKnown {
				index, indexByTarget[string(target)] = len(indexByTarget), len(indexByTarget)
				hasPathTarget = hasPathTarget || slices.Contains(target, '/')
			}
			references = append(references, reference{document, index})
		}
	}
	targetDocuments := slices.Repeat([]int32{noDocument}, len(indexByTarget))
	for _, document := range a.Order {
		if index, found := indexByTarget[string(a.GetField(document, fieldID))]; found {
			targetDocuments[index] = document
		}
		if !hasPathTarget {
			continue
		}
		if index, found := indexByTarget[format.Escape(string(a.GetField(document, fieldPath)))]; found {
			targetDocuments[index] = document
		}
	}
	for _, reference := range slices.Backward(references) {
		if parent := targetDocuments[reference.targetIndex]; parent != noDocument {
			parents[reference.document] = parent
		}
	}
	return parents
}
