// Package canonicaljson writes the canonical JSON that nova-govern hashes, and
// parses the digests that result.
package canonicaljson

import (
	"bytes"
	"crypto/sha3"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gitnova/internal/jsonutil"
)

// HashPrefix starts every hash of the kernel and the chain.
const HashPrefix = "sha3-256:"

// maxDepth equals the nesting limit of infinity-core's parser.
const maxDepth = 128

// Hash returns HashPrefix and the SHA3-256 of the canonical JSON of value.
func Hash[T any](value T) (string, error) {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = Canonicalize(text)
	}
	if err != nil {
		return "", err
	}
	return HashText(text), nil
}

// HashText returns HashPrefix and the SHA3-256 of text.
func HashText(text []byte) string {
	sum := sha3.Sum256(text)
	return HashPrefix + hex.EncodeToString(sum[:])
}

// IsDigest reports whether text is prefix and then 64 lower-case hex digits.
func IsDigest(text, prefix string) bool {
	var sum [32]byte
	return DecodeHex(sum[:], text, prefix)
}

// DecodeHex decodes text, which must be prefix and exactly len(destination) bytes in
// lower-case hex. Upper case is rejected so that each value has one encoding.
func DecodeHex(destination []byte, text, prefix string) bool {
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok || len(digits) != 2*len(destination) {
		return false
	}
	var buffer [128]byte // avoids two allocations for each hash and signature in a log
	_, err := hex.Decode(destination, append(buffer[:0], digits...))
	return err == nil && string(hex.AppendEncode(buffer[:0], destination)) == digits
}

// NormalizeDigest lower-cases a digest that a user supplied and adds prefix if it is
// missing, to accept the output of sha256sum and Get-FileHash. Empty text stays empty.
func NormalizeDigest(text, prefix string) string {
	if text == "" {
		return ""
	}
	return prefix + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), prefix)
}

// Canonicalize rewrites JSON with no spaces, the fewest escapes, and keys sorted
// by their UTF-8 bytes. RFC 8785 would sort by UTF-16 and round large integers.
func Canonicalize(text []byte) ([]byte, error) {
	c, _ := canonicalizers.Get().(*canonicalizer)
	c.in.Reset(bytes.NewBuffer(text))
	c.members = c.members[:0]
	canonical, err := c.appendValue(make([]byte, 0, len(text)))
	if len(text) <= maxPooledBytes {
		canonicalizers.Put(c)
	}
	return canonical, err
}

const maxPooledBytes = 64 << 10

var canonicalizers = sync.Pool{New: func() any { return new(canonicalizer) }}

// A canonicalizer holds buffers that are reused, because each governed call canonicalizes several values.
type canonicalizer struct {
	in jsontext.Decoder
	// members is a stack of the members of all open objects.
	members []member
	scratch []byte
}

// A member is a name, and the range of `"name":value` in the output.
type member struct {
	name       []byte
	start, end int
}

func (c *canonicalizer) appendValue(b []byte) ([]byte, error) {
	if c.in.StackDepth() > maxDepth {
		return nil, fmt.Errorf("values are nested more than %d deep", maxDepth)
	}
	kind := c.in.PeekKind()
	if kind == '{' || kind == '[' {
		if _, err := c.in.ReadToken(); err != nil {
			return nil, err
		} else if kind == '{' {
			return c.appendObject(b)
		}
		return c.appendArray(b)
	}
	value, err := c.in.ReadValue()
	switch {
	case err != nil:
		return nil, err
	case kind == '0':
		return appendNumber(b, string(value))
	case bytes.IndexByte(value, '\\') >= 0:
		return jsontext.AppendQuote(b, jsonutil.Unquote(value))
	default: // a literal, or a string without escapes, is already canonical
		return append(b, value...), nil
	}
}

func (c *canonicalizer) appendArray(b []byte) (_ []byte, err error) {
	b = append(b, '[')
	for first := true; c.in.PeekKind() != ']'; first = false {
		if !first {
			b = append(b, ',')
		}
		if b, err = c.appendValue(b); err != nil {
			return nil, err
		}
	}
	_, err = c.in.ReadToken()
	return append(b, ']'), err
}

// appendObject appends the members in input order, and then rewrites them sorted.
func (c *canonicalizer) appendObject(b []byte) (_ []byte, err error) {
	objectStart, firstMember := len(b), len(c.members)
	for c.in.PeekKind() != '}' {
		start := len(b)
		if b, err = c.appendValue(b); err != nil {
			return nil, err
		}
		name := jsonutil.Unquote(b[start:])
		if b, err = c.appendValue(append(b, ':')); err != nil {
			return nil, err
		}
		c.members = append(c.members, member{name, start - objectStart, len(b) - objectStart})
	}
	members := c.members[firstMember:]
	slices.SortFunc(members, func(a, b member) int { return bytes.Compare(a.name, b.name) })
	c.scratch = append(c.scratch[:0], b[objectStart:]...)
	b = append(b[:objectStart], '{')
	for i, m := range members {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, c.scratch[m.start:m.end]...)
	}
	c.members = c.members[:firstMember]
	_, err = c.in.ReadToken()
	return append(b, '}'), err
}

// appendNumber keeps integers exact and formats other numbers as serde_json did before
// 1.0.147. Later versions write 1e+16 for 1e16, which would change stored hashes.
func appendNumber(b []byte, literal string) ([]byte, error) {
	if !strings.ContainsAny(literal, ".eE") && literal != "-0" {
		_, signedErr := strconv.ParseInt(literal, 10, 64)
		if _, err := strconv.ParseUint(literal, 10, 64); err != nil && signedErr != nil {
			// Rounding would give two different amounts one hash.
			return nil, fmt.Errorf("the integer %.40s does not fit in 64 bits; write it as a string", literal)
		}
		return append(b, literal...), nil
	}
	x, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return nil, fmt.Errorf("the number %.40s is out of range; write it as a string", literal)
	}
	if size := math.Abs(x); x != 0 && (size < 1e-5 || size >= 1e16) {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		return fmt.Appendf(b, "%se%d", mantissa, power), nil
	}
	if b = strconv.AppendFloat(b, x, 'f', -1, 64); x == math.Trunc(x) {
		b = append(b, ".0"...)
	}
	return b, nil
}
