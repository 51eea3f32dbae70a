package event

import (
	"fmt"
	"slices"
)

// A Listing emits a limited number of events of each kind, and then the total
// count of each kind that exceeded the limit.
type Listing struct {
	sink        Sink
	token, flag string
	limit       int
	counters    []*kindCounter
}

type kindCounter struct {
	name   string
	total  int
	stderr bool
}

// NewListing starts a listing on sink for a token such as "LINKS". flag names the
// option that sets limit, such as "--max". A limit of 0 means unlimited.
func NewListing(sink Sink, token, flag string, limit int) *Listing {
	return &Listing{sink: sink, token: token, flag: flag, limit: limit}
}

// Emit counts e under kind, and emits it unless that kind has reached the limit.
func (l *Listing) Emit(kind string, e *Event) {
	k := l.getCounter(kind, e.stderr)
	if k.total++; l.limit == 0 || k.total <= l.limit {
		l.sink.Emit(e)
	}
}

// AddOmitted counts events of kind that the caller did not build because they exceed the limit.
func (l *Listing) AddOmitted(kind string, count int) { l.getCounter(kind, false).total += count }

func (l *Listing) getCounter(name string, stderr bool) *kindCounter {
	for _, k := range l.counters {
		if k.name == name {
			return k
		}
	}
	k := &kindCounter{name: name, stderr: stderr}
	l.counters = append(l.counters, k)
	return k
}

// Close emits one MORE event for each kind that exceeded the limit.
func (l *Listing) Close() {
	for _, k := range l.counters {
		if l.limit == 0 || k.total <= l.limit {
			continue
		}
		more := New(l.token+" MORE").Str("kind", k.name).Int("shown", l.limit).Int("total", k.total).
			Word(fmt.Sprintf("%[1]s <n> raises the ceiling, %[1]s 0 prints every finding", l.flag))
		more.stderr = k.stderr
		l.sink.Emit(more)
	}
}

// CountShown returns the number of emitted events of the given kinds, or of all
// kinds if none is given.
func (l *Listing) CountShown(kinds ...string) (shown int) {
	for _, k := range l.counters {
		switch {
		case len(kinds) > 0 && !slices.Contains(kinds, k.name):
		case l.limit == 0:
			shown += k.total
		default:
			shown += min(k.total, l.limit)
		}
	}
	return shown
}
