package scripttest

import "testing"

// A failureRecorder records Errorf instead of failing the test.
type failureRecorder struct {
	testing.TB
	failed bool
}

func (r *failureRecorder) Errorf(string, ...any) { r.failed = true }

func TestCommandsMustExitWithTheStatedCode(t *testing.T) {
	for command, expectFailure := range map[string]bool{
		"true": false, "false  # exits 1": false, "false": true, "true # exits 1": true, "false # exits 2": true,
	} {
		recorder := &failureRecorder{TB: t}
		if runCommands(recorder, "", []string{command}); recorder.failed != expectFailure {
			t.Errorf("%q: failed=%t, expected %t", command, recorder.failed, expectFailure)
		}
	}
}
