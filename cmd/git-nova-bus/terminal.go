package main

import "gitnova/internal/event"

// newTableStyle returns the layout of listings on a terminal.
func newTableStyle() *event.TableStyle {
	inboxColumns := []string{"id", "from", "addr", "at"}
	return &event.TableStyle{
		Columns: map[string][]string{
			"INBOX NOTE": inboxColumns, "INBOX HEARD": inboxColumns, "INBOX RECEIPT": inboxColumns,
			"SEARCH HIT":         {"id", "from", "at"},
			"SENT NOTE":          {"id", "to", "state", "at"},
			"STATUS PARTICIPANT": {"name", "active=", "open=", "oldest=", "reservations="},
			"RESERVATION":        {"holder", "pattern", "mode", "expires="},
			"NAMES NAME":         {"name", "lane", "aliases"},
			"NAMES GROUP":        {"name", "members"},
		},
		Omitted: []string{"path"},
	}
}
