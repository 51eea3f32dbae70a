package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALongTaskIsShown(t *testing.T) {
	for duration, expected := range map[time.Duration]string{
		displayDelay - time.Millisecond: "",
		displayDelay + time.Millisecond: clearLine + "Reading notes: 25% (1/4)" + clearLine,
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			task := Start(WithTerminal(t.Context(), &terminal), "Reading notes", 4)
			task.Add(1)
			time.Sleep(duration)
			if task.End(); terminal.String() != expected {
				t.Errorf("a task of %v wrote %q, expected %q", duration, terminal.String(), expected)
			}
		})
	}
}
