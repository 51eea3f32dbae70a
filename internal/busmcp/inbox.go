package busmcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/event"
)

const (
	// inboxPageSize is the number of entries of each section on a page, unless they do not fit.
	inboxPageSize = 10
	// maxListingBytes leaves room on a page for the notices and the error of the advance.
	maxListingBytes = maxPageBytes - 1000
	// minExcerptBytes is the length below which a page gets fewer entries instead of shorter bodies.
	minExcerptBytes  = 256
	progressInterval = 5 * time.Second
)

var (
	// errListingTooLarge aborts an advance whose entries do not fit on a page.
	errListingTooLarge = errors.New("the listing exceeds the size of a page")
	// errDeliveryPending keeps the entries of an advance new until Bus.ConfirmListing.
	errDeliveryPending = errors.New("the response has not been written")
)

type inboxArguments struct {
	WaitSeconds uint `json:"wait_seconds,omitempty" jsonschema:"wait up to this long for a new note; 50 suits every client"`
	Open        bool `json:"open,omitempty" jsonschema:"list all unanswered notes, not only new ones"`
	Offset      uint `json:"offset,omitempty" jsonschema:"from a MORE line; implies open"`
}

func (s *server) readInbox(ctx context.Context, call *toolCall, arguments inboxArguments) error {
	options := gitbus.InboxOptions{NewOnly: true, Bodies: true}
	if arguments.Open || arguments.Offset > 0 {
		options.NewOnly, options.Offset = false, new(convertOffset(arguments.Offset))
	}
	remaining := convertSeconds(arguments.WaitSeconds)
	deadline := time.Now().Add(remaining)
	if remaining > 0 {
		defer call.startProgress(ctx, remaining)()
	}
	for {
		// The wait does not advance, so that it does not hold inboxLock.
		var waited gitbus.Waited
		var err error
		if remaining > 0 {
			waitOptions := gitbus.WaitOptions{InboxOptions: gitbus.InboxOptions{Summary: true}, Deadline: remaining}
			if waited, err = call.bus.Wait(ctx, waitOptions, func(gitbus.Waited) error { return nil }); err != nil {
				return err
			}
		}
		inbox, err := s.advanceInbox(ctx, call, options)
		if remaining = time.Until(deadline); err != nil || inbox.New() > 0 || waited.TimedOut || waited.FutureCutoff || remaining <= 0 {
			return err
		}
		call.output = output{} // another call has listed the note that ended the wait
	}
}

// advanceInbox emits one page. Its new entries stay new until the client has the response.
func (s *server) advanceInbox(ctx context.Context, call *toolCall, options gitbus.InboxOptions) (*gitbus.Inbox, error) {
	select {
	case s.inboxLock <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	unlock := func() { <-s.inboxLock }

	var listed *gitbus.Inbox
	isPending := false
	options.FinishOutput = func(gitbus.Advanced, error) error {
		if isPending = listed.New() > 0; isPending {
			return errDeliveryPending
		}
		return nil
	}
	emitter := &busevent.InboxEmitter{Emitter: call.Emitter, FormatCutoffCommand: formatCutoffCommand, IsAdvance: true, IsBrief: true}
	advanced, err := gitbus.Advanced{}, errListingTooLarge
	for options.Max = inboxPageSize; errors.Is(err, errListingTooLarge); options.Max /= 2 {
		emitter.Options, emitter.Max = options, options.Max
		advanced, err = call.bus.Advance(ctx, options, gitbus.Route{}, func(inbox *gitbus.Inbox) error {
			listed = inbox
			return errors.Join(ctx.Err(), call.emitListing(emitter, inbox))
		})
	}
	if errors.Is(err, errDeliveryPending) {
		err = nil
	}
	if !isPending {
		unlock()
	} else {
		s.connection.attachDelivery(call.request, &delivery{
			confirm: func() error { return call.bus.ConfirmListing(listed) },
			revoke:  func() error { return call.bus.RevokeListing(listed) },
			release: unlock,
		})
	}
	return listed, emitter.EmitAdvance("INBOX", advanced, err)
}

// emitListing emits inbox with the longest bodies that fit on a page.
func (c *toolCall) emitListing(emitter *busevent.InboxEmitter, inbox *gitbus.Inbox) error {
	entries := inbox.Entries
	for maxExcerptBytes := maxListingBytes; ; maxExcerptBytes = maxExcerptBytes * 3 / 4 {
		var isTruncated bool
		inbox.Entries, isTruncated = truncateExcerpts(entries, maxExcerptBytes)
		c.output = output{isUntrusted: len(inbox.Entries)+len(inbox.Unreadable)+len(inbox.Unaddressed) > 0, footer: formatInboxFooter(inbox, emitter.Options, isTruncated)}
		if err := emitter.EmitInbox(inbox); err != nil || c.output.fitsIn(maxListingBytes) || maxExcerptBytes == 0 {
			return err
		} else if maxExcerptBytes < minExcerptBytes && emitter.Max > 1 {
			return errListingTooLarge
		}
	}
}

func truncateExcerpts(entries []gitbus.Entry, maxBytes int) (truncated []gitbus.Entry, hasOmittedBytes bool) {
	truncated = slices.Clone(entries)
	for i, entry := range entries {
		if entry.Excerpt != nil {
			text := event.CutToBytes(entry.Excerpt.Text, maxBytes)
			truncated[i].Excerpt = &gitbus.Excerpt{Text: text, OmittedBytes: entry.Excerpt.OmittedBytes + len(entry.Excerpt.Text) - len(text)}
			hasOmittedBytes = hasOmittedBytes || truncated[i].Excerpt.OmittedBytes > 0
		}
	}
	return truncated, hasOmittedBytes
}

func formatInboxFooter(inbox *gitbus.Inbox, options gitbus.InboxOptions, isTruncated bool) (footer string) {
	if isTruncated {
		footer = "A note with omitted= is incomplete: call show_thread with its id and single=true.\n"
	}
	omittedCount := 0
	for _, section := range []gitbus.Section{gitbus.Notes, gitbus.Heard, gitbus.Receipts} {
		omittedCount += inbox.CountSection(section).Omitted
	}
	if omittedCount > 0 && options.Offset != nil {
		remainingCount := options.Max
		for _, entry := range inbox.Entries {
			if entry.FYI || entry.Retracted { // it leaves the open list, so the later entries move up
				remainingCount--
			}
		}
		footer += formatNextPage(*options.Offset + max(remainingCount, 0))
	} else if omittedCount > 0 {
		footer += fmt.Sprintf("MORE omitted=%d: call read_inbox again for the other new notes\n", omittedCount)
	}
	return footer
}

// startProgress reports the elapsed time of a wait until stop is called, if the client requested progress.
func (c *toolCall) startProgress(ctx context.Context, total time.Duration) (stop func()) {
	token := c.request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticks := time.Tick(progressInterval)
		for elapsed := time.Duration(0); ctx.Err() == nil; elapsed += progressInterval {
			// A failed write ends the session, which cancels ctx.
			_ = c.request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: elapsed.Seconds(), Total: max(total, elapsed).Seconds(), Message: "waiting for a note",
			})
			select {
			case <-ticks:
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}
