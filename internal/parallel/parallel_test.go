package parallel

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
)

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 63, 65, 4097, 10_001} {
		visits := make([]int, n)
		err := Each(t.Context(), n, func(i int) error { visits[i]++; return nil })
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n=%d: an index was not visited exactly once; error: %v", n, err)
		}
	}
}

func TestEachReturnsWorkAndContextErrors(t *testing.T) {
	err := Each(t.Context(), 1000, func(i int) error { return map[int]error{500: io.EOF}[i] })
	if !errors.Is(err, io.EOF) {
		t.Errorf("expected io.EOF, actual %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Each(ctx, 1000, func(int) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("expected context.Canceled, actual %v", err)
	}
}
