package kit

import (
	"context"
	"fmt"
	"slices"
)

// An Action is what a Step does to its path.
type Action string

// The actions. A Step that is skipped because it cannot be applied has an Err.
const (
	ActionCreate    Action = "create"
	ActionUpdate    Action = "update"
	ActionRemove    Action = "remove"
	ActionUnchanged Action = "unchanged"
	ActionSkip      Action = "skip"
)

// A Step is one change to one path.
type Step struct {
	Action       Action
	Path, Reason string
	Err          error

	write func(context.Context) error
}

// Apply performs the step, or returns its Err.
func (s Step) Apply(ctx context.Context) error {
	if s.write == nil {
		return s.Err
	}
	return s.write(ctx)
}

// A Plan lists every change that a verb will make. Building a Plan writes nothing.
type Plan struct {
	Steps []Step
	Notes []string
}

func (plan *Plan) addSteps(steps ...Step) { plan.Steps = append(plan.Steps, steps...) }

func (plan *Plan) addNote(format string, args ...any) {
	plan.Notes = append(plan.Notes, fmt.Sprintf(format, args...))
}

func newBlockedStep(path string, err error) Step {
	return Step{Action: ActionSkip, Path: path, Reason: "it cannot be written", Err: err}
}

func hasBlockedStep(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Err != nil })
}

func hasChanges(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.write != nil })
}

// beginPlan starts tracking planned file contents, and returns a function that ends it.
func (r *Repository) beginPlan() (endPlan func()) {
	r.plannedFiles = map[string]worktreeFile{}
	return func() { r.plannedFiles = nil }
}
