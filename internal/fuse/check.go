package fuse

// A State says whether a read is allowed and, if not, which kind of fuse blocks it.
type State int

// The states. The zero value blocks reads.
const (
	LockedDown State = iota
	Quarantined
	Clear
)

// A Verdict is the result of Box.Check.
type Verdict struct {
	State State
	// Fuse is the fuse that blocks the read, unless State is Clear.
	Fuse Fuse
	// StoredName is the surface's name in the box, if State is Quarantined.
	StoredName string
}

// Check decides whether surface may be read. A lockdown takes precedence over a
// quarantine. If surface is empty, only the lockdown is checked.
func (b *Box) Check(surface string) Verdict {
	if b.Lockdown != nil {
		return Verdict{State: LockedDown, Fuse: *b.Lockdown}
	}
	if surface != "" {
		if names := b.FindSpellings(surface); len(names) > 0 {
			return Verdict{State: Quarantined, Fuse: b.Quarantine[names[0]], StoredName: names[0]}
		}
	}
	return Verdict{State: Clear}
}
