package cli

import (
	"os"

	"golang.org/x/term"

	"gitnova/internal/progress"
)

// configureTerminal enables the tables and the progress of tool on each stream that
// is a terminal. TERM=dumb, which agent harnesses and editors set, disables both.
func (c *Call) configureTerminal(tool *Command) {
	if tool.Table == nil || os.Getenv("TERM") == "dumb" {
		return
	}
	if c.Out.IsTerminal() {
		c.Out.Table = new(*tool.Table)
		c.Out.Table.UsesColor = os.Getenv("NO_COLOR") == ""
	}
	c.EnableProgress()
}

// EnableProgress shows the tasks of c.Context on stderr, if that is a terminal.
func (c *Call) EnableProgress() {
	if stderr, isFile := c.Stderr.(*os.File); isFile && os.Getenv("TERM") != "dumb" && isTerminal(stderr) {
		c.Context = progress.WithTerminal(c.Context, stderr)
	}
}

// IsInteractive reports whether stdin is a terminal.
func (c *Call) IsInteractive() bool {
	stdin, isFile := c.Stdin.(*os.File)
	return isFile && isTerminal(stdin)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
