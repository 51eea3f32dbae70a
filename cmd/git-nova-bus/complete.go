package main

import (
	"context"
	"slices"

	"gitnova/gitbus"
	"gitnova/internal/cli"
	"gitnova/internal/event"
)

// completeValue offers roster names and the ids of open notes. It uses no network,
// and offers nothing after an error, which a shell could not show.
func completeValue(ctx context.Context, request cli.CompletionRequest) (candidates []string, isHandled bool) {
	var list func(context.Context, *gitbus.Bus, cli.CompletionRequest) []string
	switch request.Subject {
	case "--as", "--to", "--cc", "--from", "--holder", "retire", "group":
		list = listNames
	case "--re", "--note", "--reply-to", "show", "reply", "close":
		list = listOpenIDs
	default:
		return nil, false
	}
	bus, err := gitbus.OpenSession(request.GetFlag("bus"))
	if err != nil {
		return nil, true
	}
	defer bus.Close()
	return list(ctx, bus, request), true
}

func listNames(ctx context.Context, bus *gitbus.Bus, request cli.CompletionRequest) (names []string) {
	roster, err := bus.Roster(ctx)
	if err != nil {
		return nil
	}
	for _, participant := range roster.Participants {
		if request.Subject == "--from" || !roster.IsRetired(participant.Name) {
			names = append(names, participant.Name)
		}
	}
	for _, group := range slices.DeleteFunc(roster.Groups, gitbus.Group.ListsRetired) {
		if request.Subject == "--to" || request.Subject == "--cc" {
			names = append(names, group.Name)
		}
	}
	return names
}

// listOpenIDs returns each id with its subject as the description.
func listOpenIDs(ctx context.Context, bus *gitbus.Bus, request cli.CompletionRequest) (ids []string) {
	inbox, err := bus.Inbox(ctx, gitbus.InboxOptions{As: request.GetFlag("as")})
	if err != nil {
		return nil
	}
	for _, entry := range inbox.Entries {
		if entry.ID != "" {
			ids = append(ids, event.Escape(entry.ID)+"\t"+event.Escape(event.CutToBytes(entry.Subject, 80)))
		}
	}
	return ids
}
