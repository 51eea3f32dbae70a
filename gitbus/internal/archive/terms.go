package archive

import (
	"bytes"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sort"

	"gitnova/internal/ranking"
	"gitnova/internal/varint"
)

// A termTable is the inverted index of a segment.
type termTable struct {
	// keys is sorted. The item of postings with the same index has, as varints, each
	// document that contains the key and the frequency there.
	keys, postings table
	// lengths has the length of each document, as a uint32.
	lengths []byte
}

func (t *termTable) encode() []byte {
	return varint.AppendFields(nil, t.keys.ends, t.keys.data, t.postings.ends, t.postings.data, t.lengths)
}

func decodeTermTable(data []byte) (t termTable, found bool) {
	_, found = varint.CutFields(data, &t.keys.ends, &t.keys.data, &t.postings.ends, &t.postings.data, &t.lengths)
	return t, found
}

func (t *termTable) appendPostings(postings []ranking.Posting, key []byte, firstDocument int32) []ranking.Posting {
	index, found := sort.Find(t.keys.countItems(), func(i int) int { return bytes.Compare(key, t.keys.getItem(i)) })
	if !found {
		return postings
	}
	for data := t.postings.getItem(index); len(data) > 0; {
		document, documentBytes := binary.Uvarint(data)
		frequency, frequencyBytes := binary.Uvarint(data[documentBytes:])
		postings = append(postings, ranking.Posting{Document: firstDocument + int32(document), Frequency: float32(frequency)})
		data = data[documentBytes+frequencyBytes:]
	}
	return postings
}

// A postingsBuilder collects, by key, the postings of documents that are added one after another.
type postingsBuilder map[string]*postingList

type postingList struct {
	// encoded has all postings but the last, whose frequency may still grow.
	encoded             []byte
	document, frequency int
}

func (b postingsBuilder) add(key []byte, document, weight int) {
	list := b[string(key)]
	if list == nil {
		list = &postingList{document: document}
		b[string(key)] = list
	} else if list.document != document {
		*list = postingList{encoded: list.appendLast(list.encoded), document: document}
	}
	list.frequency += weight
}

func (l *postingList) appendLast(data []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(data, uint64(l.document)), uint64(l.frequency))
}

func buildTermTable(builders []postingsBuilder, lengths []int) (t termTable) {
	var keys []string
	for _, builder := range builders {
		keys = slices.AppendSeq(keys, maps.Keys(builder))
	}
	slices.Sort(keys)
	var postings []byte
	for _, key := range slices.Compact(keys) {
		postings = postings[:0]
		for _, builder := range builders {
			if list := builder[key]; list != nil {
				postings = list.appendLast(append(postings, list.encoded...))
			}
		}
		t.keys.appendItem([]byte(key))
		t.postings.appendItem(postings)
	}
	for _, length := range lengths {
		t.lengths = binary.LittleEndian.AppendUint32(t.lengths, uint32(length))
	}
	return t
}

// A rankingIndex is an Archive as a ranking.Index. An omitted file counts as an empty document.
type rankingIndex struct{ *Archive }

func (x rankingIndex) CountDocuments() int { return x.base.countDocuments() + x.delta.countDocuments() }

func (x rankingIndex) GetLength(document int32) int {
	s, index := x.locate(document)
	return int(binary.LittleEndian.Uint32(s.terms.lengths[4*index:]))
}

func (x rankingIndex) GetAverageLength() float64 {
	totalLength := 0
	for _, document := range x.Order {
		totalLength += x.GetLength(document)
	}
	return float64(totalLength) / float64(max(len(x.Order), 1))
}

func (x rankingIndex) GetPostings(key string) []ranking.Posting {
	return x.delta.terms.appendPostings(x.base.terms.appendPostings(nil, []byte(key), 0), []byte(key), int32(x.base.countDocuments()))
}

// Rank yields the documents that match query, best first, and those with equal scores
// newest first. The caller must check the phrases of query against the text.
func (a *Archive) Rank(query *ranking.Query) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		results, _ := ranking.Rank(query, rankingIndex{a})
		orderIndexes := make([]int32, rankingIndex{a}.CountDocuments())
		for i, document := range a.Order {
			orderIndexes[document] = int32(i)
		}
		for len(results) > 0 {
			tieCount := 1
			for tieCount < len(results) && results[tieCount].Score == results[0].Score {
				tieCount++
			}
			slices.SortFunc(results[:tieCount], func(x, y ranking.Result) int { return int(orderIndexes[x.Document] - orderIndexes[y.Document]) })
			for _, result := range results[:tieCount] {
				if !yield(result.Document) {
					return
				}
			}
			results = results[tieCount:]
		}
	}
}
