package format

import (
	"testing"
)

func TestBareReceiptStartsWithAnAcknowledgementAlone(t *testing.T) {
	for body, expected := range map[string]bool{
		"Noted, thank you.":                     true,
		"**Received**":                          true,
		"OK, heard and understood!":             true,
		"I have received your note.":            true,
		"Heard. More tomorrow.":                 true,
		"Ada,\n\nHeard, thanks.\n\nBo\n":        true,
		"Ada,\r\n\r\nAcknowledged\r\n\r\nBo":    true,
		"Heard,\nthanks.":                       true,
		"":                                      false,
		"Thanks.":                               false,
		"Received a 500 from prod":              false,
		"I have not received the backup":        false,
		"Not received.":                         false,
		"Have you received it":                  false,
		"Received\na 500 from prod.":            false,
		"Received... nothing.":                  false,
		"Received: 0":                           false,
		"Received 错误":                           false,
		"received.log is empty":                 false,
		"Noted, but stop the deploy.":           false,
		"Stop the deploy. Ack.":                 false,
		"Deploy failed,\nnoted.":                false,
		"> Heard.\n\nYou did not.":              false,
		"Heard. Which branch?":                  false,
		"Ada,\n\nI heard that the build fails.": false,
	} {
		if actual := IsBareReceipt("", CountAcknowledgementWords([]byte(body)), 40); actual != expected {
			t.Errorf("isBareReceipt(%q) = %v, expected %v", body, actual, expected)
		}
	}
}
