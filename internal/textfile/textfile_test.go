package textfile

import (
	"bufio"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestEncodingsDecodeEqually(t *testing.T) {
	for _, input := range []string{"é\n", "é\r", "\ufeffé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if actual, err := Read(strings.NewReader(input), "f", 8); err != nil || string(actual) != "é\n" {
			t.Errorf("%q decoded as %q, %v", input, actual, err)
		}
	}
}

func TestReadRejectsOversizedInput(t *testing.T) {
	_, err := Read(strings.NewReader("123456789"), "f", 8)
	if _, ok := errors.AsType[*TooLargeError](err); !ok {
		t.Fatalf("expected a TooLargeError, actual %v", err)
	}
}

func scanLines(input string, limit int) (lines []string, err error) {
	scanner := Lines(iotest.OneByteReader(strings.NewReader(input)), limit)
	for scanner.Scan() {
		lines = append(lines, scanner.Text())
	}
	return lines, scanner.Err()
}

func FuzzLinesMatchesDecode(f *testing.F) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "\r", "\n", BOM, "\xff\xfe", "\x00"}))
	for seed := range 100 {
		f.Add(strings.Join(pieces.Example(seed), ""))
	}
	f.Fuzz(func(t *testing.T, input string) {
		var expected []string
		for line := range strings.Lines(string(Decode([]byte(input)))) {
			expected = append(expected, strings.TrimSuffix(line, "\n"))
		}
		if actual, err := scanLines(input, 1<<24); err != nil || !slices.Equal(actual, expected) {
			t.Fatalf("actual %q, %v; expected %q", actual, err, expected)
		}
	})
}

func TestLinesLimitAppliesToEachLine(t *testing.T) {
	input := strings.Repeat("abc\r", 10)
	if lines, err := scanLines(input, 8); err != nil || len(lines) != 10 {
		t.Errorf("CR line endings: %q, %v", lines, err)
	}
	for _, input := range []string{input + "\n", "123456789\n", "a\n" + input} {
		if _, err := scanLines(input, 8); !errors.Is(err, bufio.ErrTooLong) {
			t.Errorf("%q: expected ErrTooLong, actual %v", input, err)
		}
	}
}
