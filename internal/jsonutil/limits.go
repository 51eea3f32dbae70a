package jsonutil

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
)

// maxDepth bounds the work of sorting keys, which copies a value once per level.
const maxDepth = 128

// CheckComplexity returns an error if the JSON in text is nested more than 128
// deep, or has more than maxItemCount keys and values. A limit in bytes does not bound
// a decoder's memory, because a two-byte value can decode to hundreds of bytes. It may
// accept malformed JSON, which the decoder then reports.
func CheckComplexity(text []byte, maxItemCount int) error {
	countByte := func(c byte) int { return bytes.Count(text, []byte{c}) }
	if containerCount := countByte('{') + countByte('['); containerCount <= maxDepth && containerCount+countByte(',')+countByte(':') < maxItemCount {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for itemCount := 0; decoder.PeekKind() != 0; {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		} else if token.Kind() != '}' && token.Kind() != ']' {
			itemCount++
		}
		if itemCount > maxItemCount {
			return fmt.Errorf("the JSON has more than the limit of %d keys and values", maxItemCount)
		} else if decoder.StackDepth() > maxDepth {
			return fmt.Errorf("values are nested more than %d deep", maxDepth)
		}
	}
	return nil
}
