package busevent

import (
	"gitnova/gitbus"
	"gitnova/internal/event"
)

// EmitSearch emits the result of Bus.Search, and returns EmitError's result.
func (e Emitter) EmitSearch(result gitbus.SearchResult, err error) error {
	if err != nil {
		return e.EmitError("SEARCH", err)
	}
	for _, hit := range result.Hits {
		hitEvent := event.New("SEARCH HIT").Str("id", hit.Target()).Str("from", hit.From).Str("at", hit.Stamp()).
			List("to", hit.ToNames).JSONOnly().List("cc", hit.CcNames).JSONOnly().List("re", hit.Re).JSONOnly().Str("path", hit.Path).JSONOnly()
		addSignatureField(hitEvent, hit.Marks)
		e.Sink.Emit(addTamperFields(hitEvent, hit.Marks).Message("subject", hit.Subject).Truncated().Block("excerpt", hit.Excerpt))
	}
	e.Sink.Emit(event.New("SEARCH OK").Int("hits", len(result.Hits)).Bool("more", result.HasMore))
	return nil
}
