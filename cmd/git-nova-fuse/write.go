package main

import (
	"cmp"
	"errors"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/fuse"
)

const verifiedPrefix = "verified by re-reading the box; "

// errLockdownPermanent must not mention any other way to remove a lockdown.
var errLockdownPermanent = &cli.UsageError{
	Reason: "REFUSED: this tool never lifts a lockdown",
	Hint:   "a lockdown ends only in a live conversation with your user; contact them now",
}

func runLockdown(c *cli.Call, path string) error {
	reason, reasonErr := parseReason(c, 0)
	if err := errors.Join(c.RequireFlags("box"), reasonErr); err != nil {
		return err
	}
	result, err := fuse.BlowLockdown(c.Context, path, fuse.NewFuse(reason))
	if result.ReadError != nil {
		backupNote := "the old content is saved at " + result.BackupPath
		if result.BackupError != nil {
			backupNote = "the old content could not be saved: " + result.BackupError.Error()
		}
		emitNote(c, "LOCKDOWN", event.Truncate(result.ReadError.Error())+"; starting a new box, and "+backupNote)
	}
	if err != nil {
		c.Out.Emit(event.New("LOCKDOWN FAIL").Arg("reason", err.Error()))
		return cli.ErrCheckFailed
	}
	if result.AlreadyBlown {
		emitNote(c, "LOCKDOWN", "already blown; the first time and reason are kept, and this reason is added to other_reasons")
	}
	c.Out.Emit(addFuseFields(event.New("LOCKDOWN OK"), result.Fuse).Paren("advice", verifiedPrefix+lockdownAdvice))
	return nil
}

func runQuarantine(c *cli.Call, path string) error {
	surface, surfaceErr := parseSurface(c)
	reason, reasonErr := parseReason(c, 1)
	if err := errors.Join(c.RequireFlags("box"), surfaceErr, reasonErr); err != nil {
		return err
	}
	blown := fuse.NewFuse(reason)
	if err := fuse.Quarantine(c.Context, path, surface, blown); err != nil {
		return reportWriteError(c, event.New("QUARANTINE FAIL").FieldArg("quarantine", surface), err)
	}
	c.Out.Emit(addFuseFields(event.New("QUARANTINE OK").FieldArg("quarantine", surface), blown).
		Paren("advice", verifiedPrefix+quarantineAdvice+"; tell your user now"))
	return nil
}

func runLiftQuarantine(c *cli.Call, path string) error {
	surface, surfaceErr := parseSingleSurface(c)
	if err := errors.Join(c.RequireFlags("box"), surfaceErr); err != nil {
		return err
	}
	failure := event.New("LIFT FAIL").Str("quarantine", surface)
	before, err := fuse.Lift(c.Context, path, surface)
	if err != nil {
		return reportWriteError(c, failure, err)
	}
	lifted := before.FindSpellings(surface)
	if len(lifted) == 0 {
		quarantined := cmp.Or(event.Truncate(strings.Join(before.ListSurfaces(), ", ")), "none")
		c.Out.Emit(failure.Message("reason", "nothing to lift; not quarantined").Paren("note", "quarantined now: "+quarantined))
		return cli.ErrCheckFailed
	}
	for _, stored := range lifted {
		c.Out.Emit(addFuseFields(event.New("LIFT OK").Str("quarantine", stored).Word("was"), before.Quarantine[stored]))
	}
	c.Out.Emit(event.New("LIFT OK").Word("verified:").Bool("verified", true).JSONOnly().
		Arg("surface", surface).Word("is no longer quarantined").Paren("advice", "soft: tell your user that you lifted it"))
	if before.Lockdown != nil {
		emitNote(c, "LIFT", "the lockdown is still blown, and blocks every untrusted read")
	}
	return nil
}

// reportWriteError emits failure with err as its reason (exit code 1), or returns
// a usage error (exit code 2) if the box is unreadable.
func reportWriteError(c *cli.Call, failure *event.Event, err error) error {
	if unreadable, ok := errors.AsType[*fuse.UnreadableError](err); ok {
		return newUnreadableBoxError(unreadable)
	}
	c.Out.Emit(failure.Message("reason", err.Error()))
	return cli.ErrCheckFailed
}

func emitNote(c *cli.Call, token, text string) {
	c.Out.Emit(event.New(token+" NOTE").Arg("note", text).Stderr())
}
