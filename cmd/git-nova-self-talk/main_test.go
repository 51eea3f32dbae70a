package main

import (
	"testing"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-self-talk") }

func TestScripts(t *testing.T) { scripttest.RunScripts(t, "selftalk", nil) }

func TestHelpExamples(t *testing.T) { scripttest.RunHelpExamples(t, "nova-self-talk", "") }

func TestManual(t *testing.T) {
	scripttest.RunTranscripts(t, "docs/nova-self-talk.md", `cp "$TESTDATA"/selftalk/*.md .`)
}
