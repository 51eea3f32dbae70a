package busweb

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gitnova/gitbus"
)

// maxOverviewRows limits the backlogs and urgent notes on the overview. The inboxes have the rest.
const maxOverviewRows = 20

type overview struct {
	Participants                        []gitbus.ParticipantStatus
	Backlogs                            []gitbus.Backlog
	UrgentNotes                         []gitbus.UrgentNote
	OmittedBacklogs, OmittedUrgentNotes int
	Reservations                        []gitbus.Reservation
	ReservationLinks                    pageLinks
	Traffic                             trafficChart
}

func (s *Server) loadOverview(ctx context.Context, v *view) (o overview, err error) {
	status, err := readCached(&s.cache, v.Version, "status", func() (gitbus.Status, error) { return s.bus.GetStatus(ctx, s.as) })
	if err != nil {
		return o, err
	}
	o.Participants = status.Participants
	o.Backlogs, o.OmittedBacklogs = truncateRows(status.Backlogs)
	o.UrgentNotes, o.OmittedUrgentNotes = truncateRows(status.UrgentNotes)
	// Reservations expire without a commit, so they are not cached.
	reservations, err := s.bus.Reservations(ctx, gitbus.ReservationQuery{As: v.Status.As})
	if err != nil {
		return o, err
	}
	if o.Reservations, o.ReservationLinks, err = selectPage(v, reservations, 0); err != nil {
		return o, err
	}
	o.Traffic, err = s.loadTraffic(ctx, v)
	return o, err
}

func truncateRows[T any](rows []T) (shown []T, omittedCount int) {
	return rows[:min(len(rows), maxOverviewRows)], max(len(rows)-maxOverviewRows, 0)
}

// A trafficChart is a bar chart, in units of one interval by one percent of Peak.
type trafficChart struct {
	Bars        []trafficBar
	Total, Peak int
	// Period and Unit describe the whole chart and one bar.
	Period, Unit string
}

type trafficBar struct {
	Start              time.Time
	Count, Top, Height int
}

func (s *Server) loadTraffic(ctx context.Context, v *view) (trafficChart, error) {
	chart, interval, barCount := trafficChart{Period: "24 hours", Unit: "hour"}, time.Hour, 24
	if v.Query.Get("period") == "30d" {
		chart, interval, barCount = trafficChart{Period: "30 days", Unit: "day"}, 24*time.Hour, 30
	}
	start := time.Now().Truncate(interval).Add(-interval * time.Duration(barCount-1))
	counts, err := readCached(&s.cache, v.Version, fmt.Sprint("traffic ", start.Unix(), interval), func() ([]int, error) {
		return s.bus.CountTraffic(ctx, start, interval, barCount)
	})
	if err != nil {
		return chart, err
	}
	chart.Peak = slices.Max(counts)
	for i, count := range counts {
		height := max(100*count/max(chart.Peak, 1), 2)
		chart.Bars = append(chart.Bars, trafficBar{start.Add(interval * time.Duration(i)), count, 100 - height, height})
		chart.Total += count
	}
	return chart, nil
}
