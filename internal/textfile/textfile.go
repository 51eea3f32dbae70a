// Package textfile reads text regardless of its byte order mark and line endings.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\ufeff"

// TrimBOM removes a leading UTF-8 byte order mark without copying or decoding.
// It is for stored formats that are always UTF-8; for other files, use Decode.
func TrimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte(BOM)) }

// TrimBOMString is TrimBOM for a string.
func TrimBOMString(text string) string { return strings.TrimPrefix(text, BOM) }

// Decode applies ToUTF8 and converts line endings to LF. The line ending is CR
// in text that contains no LF; in other text a lone CR is content. The result may
// alias data.
func Decode(data []byte) []byte {
	text := ToUTF8(data)
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	lineEnd := "\r\n"
	if bytes.IndexByte(text, '\n') < 0 {
		lineEnd = "\r"
	}
	return bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
}

// ToUTF8 removes a byte order mark, and converts data that it marks as UTF-16.
// The result may alias data.
func ToUTF8(data []byte) []byte {
	// transform.Bytes always copies, which adds up to 10% to a scan of many
	// files. No byte order mark starts with an ASCII byte.
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data
	}
	text, _, _ := transform.Bytes(newDecoder(), data) // the decoder replaces invalid input and never fails
	return text
}

func newDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// A TooLargeError reports input that exceeds a size limit.
type TooLargeError struct {
	Name  string
	Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is over the limit of %d bytes", e.Name, e.Limit)
}

// Read reads and decodes all of r. It returns a TooLargeError if r exceeds limit bytes.
func Read(r io.Reader, name string, limit int64) ([]byte, error) {
	data, err := ReadRaw(r, name, limit)
	return Decode(data), err
}

// ReadRaw is Read without decoding.
func ReadRaw(r io.Reader, name string, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, &TooLargeError{Name: name, Limit: limit}
	}
	return data, nil
}

// ReadFile is Read for the file at path.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, path, limit)
}
