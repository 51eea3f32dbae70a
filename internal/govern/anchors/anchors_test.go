package anchors

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestDelayDoublesToItsCap(t *testing.T) {
	for failures, expected := range map[int]time.Duration{0: 300, 1: 300, 2: 600, 3: 1200, 4: 1800, 500: 1800} {
		if actual := (&Status{Failures: failures}).ComputeDelay(300, 1800); actual != expected {
			t.Errorf("after %d failures: %d, expected %d", failures, actual, expected)
		}
	}
	if actual := (&Status{Failures: 3}).ComputeDelay(3600, 1800); actual != 3600 {
		t.Errorf("a failure shortened the interval to %d", actual)
	}
}

func TestStatusOmitsAddressAndPassword(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_SSH_COMMAND", `printf 'see\nhttps://ada:s3cr@t@other.example/`+strings.Repeat("é", 400)+`' >&2; :`)
	for _, address := range []string{"ssh://ada:s3cr@t@git.example/anchors.git", "ada@git.example:anchors.git", "ssh://git.example/anchors.git?s3cr"} {
		_, err := Remote{URL: address, Branch: "anchors", Name: "anchor.jsonl", Timeout: time.Minute}.Fetch(t.Context())
		var status Status
		status.RecordAttempt(time.Now(), PublishResult{}, err)
		actual := *status.LastError
		if strings.Contains(actual, "s3cr") || strings.Contains(actual, "git.example") || !strings.Contains(actual, "see https://other") || len([]rune(actual)) > 300 {
			t.Error(actual)
		}
	}
}
