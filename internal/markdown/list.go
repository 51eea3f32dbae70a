package markdown

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"gitnova/internal/varint"
)

// A LinkList is an encoded sequence of links, sorted by line. It can be stored as it is.
type LinkList string

// All yields the links. Their strings share memory with l.
func (l LinkList) All() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for d := (varint.Decoder{Rest: string(l)}); d.Rest != ""; {
			link := Link{Line: d.ReadInt(), Column: d.ReadInt(), Kind: LinkKind(d.ReadInt()), Written: d.ReadString()}
			link.Destination = cmp.Or(d.ReadString(), link.Written)
			if d.Failed || !yield(link) {
				return
			}
		}
	}
}

// A linkListBuilder accepts links in any order.
type linkListBuilder struct {
	encoded []byte
	records []linkRecord
}

// A linkRecord is the line of a link, and its range in the builder's encoding.
type linkRecord struct{ line, start, end uint32 }

// add copies link, unless its destination is empty.
func (b *linkListBuilder) add(link Link) {
	if link.Destination == "" {
		return
	}
	if link.Destination == link.Written {
		link.Destination = "" // stored once
	}
	start := len(b.encoded)
	b.encoded = varint.AppendInts(b.encoded, link.Line, link.Column, int(link.Kind))
	b.encoded = varint.AppendString(varint.AppendString(b.encoded, link.Written), link.Destination)
	b.records = append(b.records, linkRecord{uint32(link.Line), uint32(start), uint32(len(b.encoded))})
}

func (b *linkListBuilder) build() LinkList {
	slices.SortFunc(b.records, func(x, y linkRecord) int { return cmp.Or(cmp.Compare(x.line, y.line), cmp.Compare(x.start, y.start)) })
	var sorted strings.Builder
	sorted.Grow(len(b.encoded))
	for _, record := range b.records {
		sorted.Write(b.encoded[record.start:record.end])
	}
	return LinkList(sorted.String())
}

// An AnchorList is a sequence of anchors, each followed by a NUL. It can be stored as it is.
type AnchorList string

// All yields the anchors in order.
func (l AnchorList) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, anchor := string(l), ""; rest != ""; {
			if anchor, rest, _ = strings.Cut(rest, "\x00"); !yield(anchor) {
				return
			}
		}
	}
}

// Contains reports whether l has anchor, in time proportional to len(l).
func (l AnchorList) Contains(anchor string) bool {
	framed := "\x00" + anchor + "\x00"
	return !strings.Contains(anchor, "\x00") && (strings.HasPrefix(string(l), framed[1:]) || strings.Contains(string(l), framed))
}
