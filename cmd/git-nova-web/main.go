// Command git-nova-web serves a bus to a browser on the same machine.
package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime/debug"
	"sync"

	"gitnova/gitbus"
	"gitnova/internal/busweb"
	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/httpserver"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "nova-web",
		Summary: "read and write the bus in a browser",
		Description: `Serves the bus on loopback until it is interrupted. The first line of output has the link,
which contains a token that is valid for this run. Without a participant the page is
read-only. Reading never moves a cursor.`,
		Examples: []string{
			"git nova-web --listen 127.0.0.1:0 &",
			"sleep 1; kill $!; wait",
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var o options
			flags.StringVar(&o.as, "as", "", "write as the participant with this `name`; by default NOVA_BUS_AS, or the one that has joined here")
			flags.StringVar(&o.directory, "bus", "", "the `directory` of the project or the bus checkout; by default NOVA_BUS, or the current one")
			flags.StringVar(&o.address, "listen", "", "the loopback `address`, such as 127.0.0.1:8080; by default a port derived from the bus's path")
			return o.run
		},
	})
}

// softMemoryLimit makes the collector run early during the first read of a very large bus.
const softMemoryLimit = 160 << 20

type options struct{ as, directory, address string }

func (o *options) run(c *cli.Call) error {
	if err := c.RequireNonEmpty("as", "bus", "listen"); err != nil {
		return err
	}
	bus, err := gitbus.Resolve(o.directory)
	if missing, ok := errors.AsType[*gitbus.NoBusError](err); ok && missing.Remote != "" {
		return &cli.UsageError{Reason: err.Error(), Hint: "git nova-bus join --as NAME fetches it"}
	} else if errors.Is(err, gitbus.ErrNoBus) {
		return &cli.UsageError{Reason: err.Error(), Hint: "pass --bus, or create one with: git nova-bus init --project"}
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(cli.NewSignalContext(c.Context))
	defer cancel()
	status, err := bus.GetLocalStatus(ctx, o.as)
	if err != nil {
		return err
	}
	if o.address == "" {
		o.address = deriveAddress(bus.Dir(), status.As)
	}
	listener, err := httpserver.Listen(o.address, true)
	if err != nil {
		return &cli.UsageError{Reason: fmt.Sprintf("cannot listen on %s: %v", o.address, err), Hint: "--listen 127.0.0.1:0 selects a free port"}
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	server := busweb.NewServer(bus, o.as)
	c.Out.Emit(event.New("WEB READY").Message("url", server.FormatURL(listener)))
	if err := c.Out.Flush(); err != nil {
		return err
	}
	var poller sync.WaitGroup
	poller.Go(func() { server.PollRemote(ctx) })
	err = httpserver.Serve(ctx, listener, server)
	cancel()
	poller.Wait()
	return err
}

// deriveAddress returns the same port on each run, because a browser keeps bookmarks
// and drafts by origin. The range is below the ephemeral ports.
func deriveAddress(busDirectory, participant string) string {
	return fmt.Sprint("127.0.0.1:", 20000+crc32.ChecksumIEEE([]byte(busDirectory+"\x00"+participant))%10000)
}
