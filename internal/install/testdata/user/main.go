// This program is built in a module of its own, as a user of both public packages.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"gitnova/gitbus"
	"gitnova/gitcheck"
)

func main() {
	ctx, dir := context.Background(), os.Args[1]
	must(gitbus.Init(ctx, dir, gitbus.InitOptions{
		Senders: []gitbus.Participant{{Name: "Ada"}, {Name: "Bo"}}, Keeper: "keeper@example.com",
	}))
	bus := must(gitbus.Open(dir))
	defer bus.Close()

	draft := gitbus.Draft{Header: gitbus.Header{To: "Bo", Subject: "chart"}, Body: "See [the chart](gone.md)."}
	must(bus.Send(ctx, draft, gitbus.SendOptions{As: "Ada", Route: gitbus.Route{Remote: "origin", Branch: "main", NoPush: true}}))
	for _, entry := range must(bus.Inbox(ctx, gitbus.InboxOptions{As: "Bo", ReceiptMaxWords: 40, Full: true})).Entries {
		fmt.Printf("Bo has a note from %s: %s\n", entry.From, entry.Subject)
	}
	for _, finding := range must(gitcheck.Links(ctx, gitcheck.LinksOptions{Dir: dir})).Findings {
		fmt.Println("broken link:", finding.Target)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
