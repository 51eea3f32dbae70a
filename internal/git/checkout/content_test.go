package checkout

import (
	"strings"
	"testing"
)

func FuzzCopyWithLFMatchesReplaceAll(f *testing.F) {
	for bufferBytes := range uint8(5) {
		f.Add("a\r\nb\r\r\n\n\rc\r\n\r", bufferBytes)
	}
	f.Fuzz(func(t *testing.T, text string, extraBufferBytes uint8) {
		var actual strings.Builder
		size, err := copyWithLF(&actual, strings.NewReader(text), make([]byte, 2+int(extraBufferBytes)))
		if expected := strings.ReplaceAll(text, "\r\n", "\n"); err != nil || actual.String() != expected || size != int64(len(expected)) {
			t.Fatalf("actual %q (%d bytes, %v), expected %q", actual.String(), size, err, expected)
		}
	})
}
