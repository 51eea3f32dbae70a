package gitbus

import (
	"testing"
	"time"
)

func TestPollInterval(t *testing.T) {
	now := time.Now()
	for name, test := range map[string]struct {
		schedule pollSchedule
		expected time.Duration
	}{
		"after activity":        {pollSchedule{lastActivityAt: now}, time.Second},
		"idle for a while":      {pollSchedule{lastActivityAt: now.Add(-40 * time.Second)}, 4 * time.Second},
		"no known activity":     {pollSchedule{}, DefaultInterval},
		"many checkouts":        {pollSchedule{lastActivityAt: now, checkoutCount: 32}, 3200 * time.Millisecond},
		"after two failures":    {pollSchedule{lastActivityAt: now, failureCount: 2}, 4 * time.Second},
		"after many failures":   {pollSchedule{lastActivityAt: now, failureCount: 100}, DefaultInterval},
		"explicit, when idle":   {pollSchedule{fixedInterval: MinInterval, failureCount: 2}, MinInterval},
		"explicit, when active": {pollSchedule{fixedInterval: time.Minute, lastActivityAt: now}, time.Minute},
	} {
		if actual := test.schedule.getInterval(now); actual != test.expected {
			t.Errorf("%s: the interval is %v, expected %v", name, actual, test.expected)
		}
	}
}
