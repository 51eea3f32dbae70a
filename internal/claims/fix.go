package claims

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"gitnova/internal/textfile"
)

// CorrectLineNumbers returns the document raw with the CorrectedLine of each result,
// which must come from raw. It keeps the encoding and every other character.
func CorrectLineNumbers(raw []byte, results []Result) ([]byte, error) {
	text, separator := string(textfile.ToUTF8(raw)), "\n"
	if !strings.Contains(text, separator) {
		separator = "\r"
	}
	lines := strings.Split(text, separator)
	for _, result := range results {
		if result.CorrectedLine == 0 {
			continue
		}
		suffix := strings.TrimLeft(result.Citation[len(result.Path)+1:], digits)
		corrected := result.Path + ":" + strconv.Itoa(result.CorrectedLine) + suffix
		lines[result.Line-1] = strings.Replace(lines[result.Line-1], "`"+result.Citation, "`"+corrected, 1)
	}
	corrected := []byte(strings.Join(lines, separator))
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(corrected)
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(corrected)
	case bytes.HasPrefix(raw, []byte(textfile.BOM)):
		return append([]byte(textfile.BOM), corrected...), nil
	}
	return corrected, nil
}
