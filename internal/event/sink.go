package event

// A Sink receives the events of one operation. Each front end supplies its own.
type Sink interface {
	// Emit accepts one event. The next Flush reports any failure.
	Emit(*Event)
	// Flush delivers the emitted events. Call it before blocking, and before
	// any state change that requires the user to have received them.
	Flush() error
}

// A Recorder is a Sink that collects events in memory. It is not safe for concurrent use.
type Recorder struct{ Events []*Event }

// Emit appends e to Events.
func (r *Recorder) Emit(e *Event) { r.Events = append(r.Events, e) }

// Flush does nothing.
func (r *Recorder) Flush() error { return nil }
