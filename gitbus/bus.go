// Package gitbus exchanges notes between participants through a shared git
// repository, in the formats of nova-tools' nova-bus.
//
// A bus contains a roster and one lane, a directory, for each sender. [Open] a
// project or a checkout, then call [Bus.Send], [Bus.Inbox] and [Bus.Advance]. An empty
// participant, remote, branch or word limit means the value that [Bus.Join] recorded.
//
// An operation that ran and failed returns a *[Refused] or a *[Failed]. Any other
// error, such as a *[RequestError], means that it could not run. These three types
// carry a [Code] and, if one input caused the error, a [Field].
package gitbus

import (
	"cmp"
	"errors"
	"os"

	"gitnova/internal/git"
)

// ErrNoBus means that Discover found no bus.
var ErrNoBus = errors.New("no bus found in this directory")

// BusVariable and ParticipantVariable are the environment variables that select the
// bus in [OpenSession], and the participant in every operation.
const (
	BusVariable         = "NOVA_BUS"
	ParticipantVariable = "NOVA_BUS_AS"
)

// A Bus is the location of a bus: a project's shared store, a checkout, a bare
// repository, or a plain directory, which supports only full reads.
//
// Each operation opens the repository and reads its current config and refs, so a
// Bus can be kept indefinitely. It is safe for concurrent use. Writes to one
// repository are serialized by a file lock; reads take no lock.
type Bus struct {
	directory string
	// worktree is the one whose participant uses the bus, or nil if that is directory.
	worktree *git.Location
	// session is nil unless the Bus came from OpenSession.
	session *operation
}

// Open returns the bus whose root directory is dir, or the bus of the project that contains dir.
func Open(dir string) (*Bus, error) { return endSession(newSession(openNamedBus(dir))) }

// Discover returns the bus checkout that contains dir, or else the bus of the project
// that contains it. It returns [ErrNoBus] if there is neither.
func Discover(dir string) (*Bus, error) { return endSession(newSession(discoverBus(dir))) }

// Resolve returns the bus that the command line would use: the one that dir names,
// else the one that [BusVariable] names, else that of the current directory. If the
// current directory is in a linked worktree of the named project, the participant
// is that worktree's.
func Resolve(dir string) (*Bus, error) { return endSession(OpenSession(dir)) }

// OpenSession is [Resolve] for a short-lived process. The operations of the returned
// Bus share one open repository until Close, so they must run one at a time, and do
// not see later changes to git config.
func OpenSession(dir string) (*Bus, error) {
	if dir = cmp.Or(dir, os.Getenv(BusVariable)); dir == "" {
		return newSession(discoverBus("."))
	}
	op, err := openNamedBus(dir)
	if err == nil {
		op, err = op.switchToCurrentWorktree()
	}
	return newSession(op, err)
}

func newSession(op *operation, err error) (*Bus, error) {
	if err != nil {
		return nil, err
	}
	return &Bus{directory: op.dir, worktree: op.worktree, session: op}, nil
}

func endSession(b *Bus, err error) (*Bus, error) {
	if err != nil {
		return nil, err
	}
	b.Close()
	return b.detachSession(), nil
}

// Dir returns the root directory of the bus.
func (b *Bus) Dir() string { return b.directory }

// Close releases the repository of a Bus from [OpenSession]. Any other Bus holds
// no resources.
func (b *Bus) Close() {
	if b.session != nil {
		b.session.close()
	}
}

// detachSession returns the same location without a shared repository, for an
// operation that runs long enough for config and packs to change.
func (b *Bus) detachSession() *Bus { return &Bus{directory: b.directory, worktree: b.worktree} }

// run calls perform with the open repository, and converts its error to a public
// type. Every exported operation is one call of run.
func (b *Bus) run[Result any](perform func(*operation) (Result, error)) (result Result, err error) {
	op := b.session
	if op == nil {
		if op, err = reopenBus(b.directory, b.worktree); err != nil {
			return result, err
		}
		defer op.close()
	}
	result, err = perform(op)
	return result, convertError(op.explainWriteError(err), "")
}
