package transport

import (
	"slices"
	"strings"
	"testing"
)

func FuzzReportAcceptsOnlyExactSuccess(f *testing.F) {
	const ref = "refs/heads/main"
	for _, seed := range []string{"unpack ok\nok " + ref, "unpack ok\nng " + ref + " ok", "unpack failed\nok " + ref, "unpack ok\nok " + ref + "2", "unpack ok", "ok\nok " + ref} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		report := strings.Split(text, "\n")
		status, err := parseReport(report, ref)
		if expected := slices.Equal(report, []string{"unpack ok", "ok " + ref}); (err == nil && status == "ok") != expected {
			t.Fatalf("status %q, error %v, expected success to be %t", status, err, expected)
		}
	})
}

func FuzzVersion0AdvertisementSetsCapabilitiesOrFails(f *testing.F) {
	f.Add("0000")
	f.Add("Welcome\n")
	f.Add("000eversion 1\n0045" + strings.Repeat("1", 40) + " refs/heads/main\x00no-thin\n0000")
	f.Fuzz(func(t *testing.T, text string) {
		var session Session
		if err := session.readVersion0(strings.NewReader(text)); (err == nil) != (session.capabilities != nil) {
			t.Fatalf("capabilities %q with error %v", session.capabilities, err)
		}
	})
}
