package gitbus

import (
	"context"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// findResponses returns the deliveries of the note target that are answered or closed.
func (b *Bus) findResponses(ctx context.Context, target string) ([]Delivery, error) {
	return b.run(func(op *operation) ([]Delivery, error) {
		revision, err := op.openHeadRevision(ctx)
		if err != nil {
			return nil, err
		}
		gate, err := op.openReadGate(revision.Roster)
		if err != nil {
			return nil, err
		}
		note, _, err := revision.ReadTargetNote(target)
		if err != nil {
			return nil, err
		}
		deliveries, err := listDeliveries(revision, nil, format.LaneOf(note.Path), []store.ParsedNote{note})
		if gate.isWithheld(note.Path, note.From) {
			for i := range deliveries {
				deliveries[i].ID, _ = gate.redactIdentity(note.ID, note.Path)
				deliveries[i].Path, deliveries[i].Subject = "", ""
			}
		}
		return slices.DeleteFunc(deliveries, func(delivery Delivery) bool { return len(delivery.replyPaths) == 0 }), err
	})
}

// checkResponses records the responses to the awaited note, and
// limits the listing to the replies, including those that were announced before.
func (w *waitOperation) checkResponses(ctx context.Context) (err error) {
	if w.result.Responses, err = w.bus.findResponses(ctx, w.options.ReplyTo); err != nil {
		return err
	}
	w.options.NewOnly, w.options.Filter.paths = false, map[string]bool{}
	for _, delivery := range w.result.Responses {
		for _, path := range delivery.replyPaths {
			w.options.Filter.paths[path] = true
		}
	}
	return nil
}
