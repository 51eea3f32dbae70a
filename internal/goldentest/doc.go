// Package goldentest compares the output, stream and exit code of every verb
// with the transcripts in testdata/golden.
//
//	go test ./internal/goldentest                           # compare all transcripts
//	go test ./internal/goldentest -run TestTranscripts/bus  # compare one tool's
//	go test ./internal/goldentest -update                   # rewrite the expected output
//
// A transcript is named TOOL.txt or TOOL-TOPIC.txt. Its input lines are:
//
//	# comment
//	% setup command, which must exit 0 and whose output is discarded
//	$ recorded command
//
// The lines run in order in one shell, in an empty directory. They run again in
// a second directory, with --json added to each git-nova-TOOL in a recorded
// command. -update writes both results below the command, indented.
//
// Commands can use $TESTDATA, $MODEL_URL (a mock OpenAI-compatible server) and
// "capture_startup COMMAND", which stops a server after its first output.
//
// Timestamps, hashes, durations and temporary paths become placeholders. A value
// that occurs in an input line is constant, so it is compared literally: to pin a
// hash, quote it in a comment.
package goldentest
