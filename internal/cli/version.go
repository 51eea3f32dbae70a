package cli

import (
	"runtime"
	"runtime/debug"

	"gitnova/internal/event"
)

// version is set by the linker in release builds.
var version string

func newVersionCommand() *Command {
	return &Command{
		Name:    "version",
		Summary: "print the version, platform and Go release",
		Setup: func(*Flags) func(*Call) error {
			return func(c *Call) error {
				e := event.New(event.Escape(c.Tool))
				if c.Out.JSON {
					e = event.New("VERSION").Str("tool", c.Tool)
				}
				c.Out.Emit(e.Arg("version", GetBuildVersion()).
					Arg("platform", runtime.GOOS+"/"+runtime.GOARCH).Arg("go", runtime.Version()))
				return nil
			}
		},
	}
}

// GetBuildVersion identifies this build. Go derives the module version from the
// tag or commit of the source.
func GetBuildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
