package claims

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/jsonutil"
)

// maxPlanAge excludes the plans of earlier sessions when the payload names none.
const maxPlanAge = 2 * time.Hour

// A PlanRequest is the plan that a PreToolUse payload of ExitPlanMode refers to.
type PlanRequest struct {
	ProjectDir string
	// Text is the plan. If it is "", Path names the plan's file, or is "" if there is no plan.
	Text, Path string
}

// ParsePlanPayload takes the plan from the payload or else from the newest recent file
// in $NULLIUS_PLAN_DIR or the project's .claude/plans. It never searches the user's
// plan directory, which all projects share.
func ParsePlanPayload(text []byte) (PlanRequest, error) {
	var payload struct {
		Cwd       string `json:"cwd"`
		ToolInput struct {
			Plan         string `json:"plan"`
			PlanFilePath string `json:"planFilePath"`
		} `json:"tool_input"`
	}
	// JavaScript emits an unpaired surrogate for text that it truncated within a character.
	if err := jsonutil.DecodeObject(text, &payload, jsontext.AllowInvalidUTF8(true)); err != nil {
		return PlanRequest{}, fmt.Errorf("invalid hook payload: %w", err)
	}
	// cwd comes first, because it follows the session into a linked worktree.
	request := PlanRequest{ProjectDir: cmp.Or(payload.Cwd, os.Getenv("CLAUDE_PROJECT_DIR"), "."), Text: payload.ToolInput.Plan, Path: payload.ToolInput.PlanFilePath}
	if request.Text == "" && request.Path == "" {
		projectPlans := filepath.Join(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), request.ProjectDir), ".claude", "plans")
		request.Path = cmp.Or(findNewestPlan(os.Getenv("NULLIUS_PLAN_DIR")), findNewestPlan(projectPlans))
	}
	return request, nil
}

func findNewestPlan(directory string) (newestPath string) {
	newestTime := time.Now().Add(-maxPlanAge)
	entries, _ := os.ReadDir(directory) // a missing directory has no plans
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == ".md" && info.ModTime().After(newestTime) {
			newestPath, newestTime = filepath.Join(directory, entry.Name()), info.ModTime()
		}
	}
	return newestPath
}
