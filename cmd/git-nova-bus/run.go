package main

import (
	"errors"
	"slices"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/cli"
)

func (c *commonFlags) newEmitter(call *cli.Call) busevent.Emitter {
	return busevent.Emitter{Sink: call.Out, Hinter: flagHinter{call}, Max: c.max}
}

// runWithBus opens the bus and calls verb. If any flag is missing or invalid, it
// instead returns all of those errors and flagErr together. It emits an error that
// verb has not reported under token.
func (c *commonFlags) runWithBus(call *cli.Call, token string, flagErr error, verb func(*gitbus.Bus) error) error {
	bus, err := c.openBus(call)
	emitter := c.newEmitter(call)
	if missing, ok := errors.AsType[*gitbus.NoBusError](err); ok { // in a project, a bus would supply the other flags
		return &cli.UsageError{Reason: err.Error(), Hint: remedies[missing.GetCode()] + "; for a bus elsewhere, give --bus or set " + gitbus.BusVariable}
	} else if bus != nil {
		defer bus.Close()
		err = c.omitRecordedFlags(call, bus)
	}
	if err := errors.Join(call.RequireFlags(c.required...), err, c.decodeNumbers(call), flagErr); err != nil {
		return emitter.AddHints(err)
	}
	return toExitError(emitter.EmitError(token, verb(bus)))
}

// openBus returns nil, and makes --bus required, if it is empty and the current directory is in no repository.
func (c *commonFlags) openBus(call *cli.Call) (*gitbus.Bus, error) {
	if c.dir != "" || !call.IsFlagSet("bus") {
		bus, err := c.openSession(call)
		if _, isInRepository := errors.AsType[*gitbus.NoBusError](err); isInRepository || !errors.Is(err, gitbus.ErrNoBus) {
			return bus, err
		}
	}
	c.require("bus")
	return nil, nil
}

func (c *commonFlags) openSession(call *cli.Call) (*gitbus.Bus, error) {
	if c.dir == "" && c.flags.Lookup("staged") != nil && call.IsFlagSet("staged") {
		return gitbus.Discover(".") // a pre-commit hook checks its own repository, whatever NOVA_BUS names
	}
	return gitbus.OpenSession(c.dir)
}

// omitRecordedFlags removes from c.required each omitted flag that join recorded.
func (c *commonFlags) omitRecordedFlags(call *cli.Call, bus *gitbus.Bus) error {
	settings, err := bus.Settings()
	if c.flags.Lookup("receipt-max-words") == nil || call.IsFlagSet("receipt-max-words") {
		err = nil // the verb does not use the invalid setting
	}
	isRecorded := map[string]bool{"as": settings.Name != "", "remote": settings.Remote != "" || settings.IsLocal, "branch": settings.Branch != "" || settings.IsLocal}
	c.required = slices.DeleteFunc(c.required, func(flag string) bool { return isRecorded[flag] && !call.IsFlagSet(flag) })
	return err
}

// toExitError replaces an error that busevent has emitted with the sentinel for its exit code.
func toExitError(err error) error {
	if _, isReported := errors.AsType[*busevent.ReportedError](err); !isReported {
		return err
	} else if busevent.ClassifyError(err) == busevent.Failed {
		return cli.ErrCheckFailed
	}
	return cli.ErrCouldNotRun
}
