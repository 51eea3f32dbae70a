package screen

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"gitnova/internal/govern/anchors"
	"gitnova/internal/govern/approval"
	"gitnova/internal/httpserver"
)

type state struct {
	Now int64 `json:"now"`
	approval.Overview
	ApprovalsProblem  string                `json:"approvals_problem,omitempty"`
	History           []approval.HistoryRow `json:"history"`
	Tiles             []tile                `json:"tiles"`
	CanCheckPublished bool                  `json:"can_check_published"`
	// LogVersion changes with each check of the log, so the page knows when to reload receipts.
	LogVersion string `json:"log_version"`
}

func (s *Screen) serveState(w http.ResponseWriter, r *http.Request) error {
	return httpserver.RespondJSON(w, http.StatusOK, s.buildState(r.Context()))
}

func (s *Screen) buildState(ctx context.Context) state {
	proxyTile := make(chan tile, 1)
	go func() { proxyTile <- s.buildProxyTile(ctx) }()
	pageState := state{Now: time.Now().Unix(), CanCheckPublished: s.Remote.URL != ""}
	// Read these first, so that a growing log covers them.
	status, statusErr := anchors.ReadStatus(s.StatusPath)
	published := s.getLatestFetch(ctx)

	logTile := tile{Title: "Receipt log", Level: levelUnknown, Headline: "not checked", Details: []string{"start the screen with --log"}}
	var latest *check
	var current bool
	var attested approval.Attested
	if s.LogPath != "" {
		latest, current = s.getLatestCheck(*cmp.Or(status.Head, new("")), published.getHead())
		if logTile = buildLogTile(latest, current); latest != nil {
			attested, pageState.LogVersion = latest.attested, latest.endTime.Format(time.RFC3339Nano)
		}
	}
	pageState.Tiles = []tile{logTile, buildSignaturesTile(latest)}
	// The repository's own content replaces a status file that the publisher does not write.
	if !pageState.CanCheckPublished || status.Version != "" || !published.isMatch() && s.StatusPath != "" {
		pageState.Tiles = append(pageState.Tiles, s.buildPublishingTile(status, statusErr, latest, current))
	}
	if pageState.CanCheckPublished {
		pageState.Tiles = append(pageState.Tiles, buildFetchTile(published, latest))
	}
	pageState.Tiles = append(pageState.Tiles, <-proxyTile)

	// The history is read last, so that it explains every request that is no longer pending.
	overview, err := s.Approvals.ReadOverview()
	if err == nil {
		pageState.Overview = *overview
		pageState.History, err = s.Approvals.ReadHistory(attested)
	}
	if err != nil {
		pageState.ApprovalsProblem = err.Error()
	}
	return pageState
}
