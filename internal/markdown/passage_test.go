package markdown

import (
	"reflect"
	"testing"
)

func TestPassages(t *testing.T) {
	page := "---\ntags:\n  - one\n---\n# Two\n\n*three*\n`four` &amp; <!-- five -->\n\n```\ncode\n```\n\n<div>\n  six<pre>code</pre>\n</div>\n"
	expected := []Passage{
		{Line: 3, Text: "one"},
		{Line: 5, Text: "Two"},
		{Line: 7, Text: "three\nfour &   five  ", Italic: []Span{{0, 5}}, Code: []Span{{6, 10}}},
		{Line: 15, Text: "six"},
	}
	var actual []Passage
	NewPassageReader(func([]byte) bool { return true }).Read([]byte(page), func(p Passage) { actual = append(actual, p) })
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v\nexpected %+v", actual, expected)
	}
}
