package format

import (
	"errors"
	"strings"
	"time"
)

var errInvalidReceipt = errors.New("invalid RECEIPTS line: expected a timestamp like 2026-09-09T13:05:00Z, a space, and a note's id or path")

// parseReceipt returns the id or path that one line of RECEIPTS names.
func parseReceipt(line string) (target string, err error) {
	timestamp, target, _ := strings.Cut(line, " ")
	if _, err := time.Parse(timestampLayout, timestamp); err != nil || target == "" {
		return "", errInvalidReceipt
	}
	return strings.TrimSpace(target), nil
}

// ParseReceiptTargets returns the escaped targets of the valid lines of RECEIPTS.
func ParseReceiptTargets(text []byte) map[string]bool {
	targets := map[string]bool{}
	for _, line := range IterateStateLines(text) {
		if target, err := parseReceipt(line); err == nil {
			targets[Escape(target)] = true
		}
	}
	return targets
}
