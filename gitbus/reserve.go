package gitbus

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/reservation"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
	"gitnova/internal/secret"
)

// The default and the limit of a reservation's duration.
const (
	DefaultTTL = time.Hour
	MaxTTL     = reservation.MaxTTL
)

// The fields of Reserve and Release.
const (
	FieldTTL    Field = "ttl"
	FieldReason Field = "reason"
	FieldWait   Field = "wait"
	FieldHolder Field = "holder"
)

// ReserveOptions describe a request for reservations.
type ReserveOptions struct {
	// Route.NoPush is ignored: with a remote, a grant exists only once it is there.
	Route
	As string
	// Patterns are paths, globs and task:NAME names.
	Patterns []string
	// Directory is the base of relative patterns, by default the current directory.
	Directory string
	// TTL is DefaultTTL if it is zero.
	TTL time.Duration
	// IsShared allows other shared reservations of the same paths.
	IsShared bool
	// Reason, if empty, keeps that of a renewed reservation.
	Reason string
	// Wait is the maximum time to wait for the conflicts to end.
	Wait time.Duration
}

func (o *ReserveOptions) validate() error {
	var problems []error
	require := func(isValid bool, code Code, field Field, template string, args ...any) {
		if !isValid {
			problems = append(problems, newRequestError(code, field, template, args...))
		}
	}
	require(len(o.Patterns) > 0, CodeMissingValue, "", "a reservation requires at least one pattern")
	require(len(o.Patterns) <= reservation.MaxPerHolder, CodeInvalidValue, "", "the request has more than the limit of %d patterns", reservation.MaxPerHolder)
	require(o.TTL >= time.Second && o.TTL <= MaxTTL, CodeInvalidValue, FieldTTL, "must be between 1s and %v, got %v", MaxTTL, o.TTL)
	require(o.Wait >= 0 && o.Wait <= MaxTTL, CodeInvalidValue, FieldWait, "must be between 0s and %v, got %v", MaxTTL, o.Wait)
	require(len(o.Reason) <= reservation.MaxReasonBytes, CodeInvalidValue, FieldReason, "%s", format.DescribeOverLimit("bytes", reservation.MaxReasonBytes))
	require(secret.Redact(o.Reason) == o.Reason, CodeInvalidValue, FieldReason, "it contains a credential, which would stay in the history of the bus")
	return errors.Join(problems...)
}

// Reserved is the result of Reserve.
type Reserved struct {
	// Patterns lists the granted patterns as they are stored, and Expires is their expiry.
	Patterns []string
	Expires  time.Time
	// Conflicts lists the reservations that prevented the grant. Path is the requested pattern.
	Conflicts []Reservation
	Outcome
}

// Reserve grants or renews all of options.Patterns, or none. If another participant
// holds an overlapping pattern, it returns the conflicts and a *Refused with CodeReserved.
// A failed request is never published later. If its outcome is unknown, repeat it.
func (b *Bus) Reserve(ctx context.Context, options ReserveOptions) (Reserved, error) {
	options.TTL, options.Reason = cmp.Or(options.TTL, DefaultTTL), strings.TrimSpace(options.Reason)
	if err := options.validate(); err != nil {
		return Reserved{}, err
	}
	r := &reserveOperation{options: options}
	for deadline := time.Now().Add(options.Wait); ; b = b.detachSession() {
		reserved, err := b.run(func(op *operation) (Reserved, error) { return r.publishRequest(ctx, op) })
		if reserved.Conflicts == nil || !time.Now().Before(deadline) {
			return reserved, err
		} else if err := r.waitForRelease(ctx, b.detachSession(), deadline); err != nil {
			return Reserved{Outcome: reserved.Outcome}, err
		}
	}
}

// A reserveOperation is the state of one Reserve.
type reserveOperation struct {
	options  ReserveOptions
	requests []format.Grant
	result   Reserved
}

func (r *reserveOperation) publishRequest(ctx context.Context, op *operation) (_ Reserved, err error) {
	if r.options.As, err = op.resolveParticipant(r.options.As); err != nil {
		return Reserved{}, err
	} else if err := r.resolveRequests(op); err != nil {
		return Reserved{}, err
	}
	r.result = Reserved{Outcome: r.result.Outcome}
	outcome, err := op.publishReservationChange(ctx, r.options.Route, r.options.As, func(view *store.View, holder *format.Participant) (*reservationChange, error) {
		return r.buildChange(op, view, holder)
	})
	outcome.Notices, outcome.SetAside = slices.Concat(r.result.Notices, outcome.Notices), slices.Concat(r.result.SetAside, outcome.SetAside)
	if r.result.Outcome = outcome; r.result.Conflicts != nil {
		return r.result, &Refused{Code: CodeReserved, Reason: fmt.Sprintf("%d reservation(s) of other participants overlap the request; nothing was granted", len(r.result.Conflicts))}
	} else if err != nil {
		return Reserved{Outcome: outcome}, err
	}
	return r.result, nil
}

func (r *reserveOperation) resolveRequests(op *operation) error {
	project, err := op.locateProject(r.options.Directory)
	if err != nil {
		return err
	}
	patterns, err := resolvePatterns(project, r.options.Patterns, project.ResolvePattern)
	request := format.Grant{Mode: format.ModeExclusive, ID: strings.ToLower(rand.Text()[:12]), Reason: r.options.Reason}
	if r.options.IsShared {
		request.Mode = format.ModeShared
	}
	r.requests = nil
	isRequested := map[string]bool{}
	for _, request.Pattern = range patterns {
		if !isRequested[request.Pattern.Text] {
			r.requests, isRequested[request.Pattern.Text] = append(r.requests, request), true
		}
	}
	return err
}

// findConflicts sets r.result to the conflicts of the request in view, if any.
func (r *reserveOperation) findConflicts(op *operation, view *store.View, holder *format.Participant) (*reservation.Set, error) {
	r.result = Reserved{Outcome: r.result.Outcome}
	set, err := op.loadReservations(view, time.Now())
	if err != nil {
		return nil, err
	}
	for _, conflict := range set.FindConflicts(holder, r.requests) {
		held := convertReservation(conflict.Held)
		held.Path, held.IsBlocking = conflict.Pattern, true
		r.result.Conflicts = append(r.result.Conflicts, held)
	}
	op.redactReasons(view.Roster, r.result.Conflicts)
	return set, nil
}

// buildChange returns no error for a conflict, so that the fetched commits, which show
// the holder, still reach the local branch.
func (r *reserveOperation) buildChange(op *operation, view *store.View, holder *format.Participant) (*reservationChange, error) {
	if view.Roster.IsRetired(holder) {
		return nil, newRequestError(CodeInvalidValue, FieldAs, "%s is retired, and cannot reserve", holder.Name)
	}
	set, err := r.findConflicts(op, view, holder)
	if err != nil || r.result.Conflicts != nil {
		return nil, err
	}
	// The file stores whole seconds. Rounding up keeps a reservation for its whole TTL.
	r.result.Expires = time.Now().Add(r.options.TTL + time.Second - 1).Truncate(time.Second).UTC()
	grants, indexByPattern := set.ListGrants(holder), map[string]int{}
	for i := range grants {
		if grants[i].Mode != format.ModeRevoked {
			indexByPattern[grants[i].Pattern.Text] = i
		}
	}
	heldCount := len(indexByPattern)
	for _, request := range r.requests {
		request.Expires, r.result.Patterns = r.result.Expires, append(r.result.Patterns, request.Pattern.Text)
		if i, isRenewal := indexByPattern[request.Pattern.Text]; isRenewal {
			request.Reason = cmp.Or(request.Reason, grants[i].Reason)
			grants[i] = request
		} else {
			grants, heldCount = append(grants, request), heldCount+1
		}
	}
	if heldCount > reservation.MaxPerHolder {
		return nil, newRequestError(CodeInvalidValue, "", "%s would hold %d reservations, more than the limit of %d; release some, or reserve their directory",
			holder.Name, heldCount, reservation.MaxPerHolder)
	}
	return &reservationChange{grants: grants, subject: "reserve " + summarizePatterns(r.result.Patterns), trailer: format.ReserveTrailer}, nil
}

// waitForRelease returns when the local branch has no conflict, or at deadline.
func (r *reserveOperation) waitForRelease(ctx context.Context, bus *Bus, deadline time.Time) error {
	// getRetryTime returns when the request must be repeated if the bus does not change.
	getRetryTime := func() (latestExpiry time.Time) {
		for _, conflict := range r.result.Conflicts {
			if conflict.Expires.After(latestExpiry) {
				latestExpiry = conflict.Expires
			}
		}
		return slices.MinFunc([]time.Time{latestExpiry, deadline}, time.Time.Compare)
	}
	for retryTime := getRetryTime(); time.Now().Before(retryTime); retryTime = getRetryTime() {
		options := WatchOptions{Route: r.options.Route, Timeout: max(time.Until(retryTime), time.Millisecond)}
		watched, err := bus.Watch(ctx, options, func(Watched) (bool, error) {
			return bus.run(func(op *operation) (bool, error) {
				view, _, err := op.openHeadView(ctx)
				if err != nil {
					return false, err
				}
				holder, err := view.Roster.FindSender(r.options.As)
				if err == nil {
					_, err = r.findConflicts(op, view, holder)
				}
				return !getRetryTime().Equal(retryTime), err
			})
		})
		if r.result.Notices = append(r.result.Notices, watched.Notices...); err != nil {
			return err
		}
	}
	return nil
}

func summarizePatterns(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	return fmt.Sprintf("%s and %d more", patterns[0], len(patterns)-1)
}

// A reservationChange is a commit that replaces the reservations file of its author.
type reservationChange struct {
	grants           []format.Grant
	subject, trailer string
	// files holds the other files of the commit.
	files map[string][]byte
}

// publishReservationChange commits what build returns for the remote tip, if that is
// not nil. It calls build again after each lost race, and keeps nothing if the push fails.
func (op *operation) publishReservationChange(ctx context.Context, route Route, as string,
	build func(*store.View, *format.Participant) (*reservationChange, error),
) (Outcome, error) {
	route.NoPush = false
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return Outcome{}, err
	}
	defer tx.unlock()
	result, err := tx.runPublisher(ctx, publish.Job{Reason: "nova-bus reservations", IsConditional: true, Build: func(base publish.Base) (*git.Commit, error) {
		view, err := op.openCommitView(ctx, base.Head)
		if err != nil {
			return nil, err
		}
		author, err := view.Roster.FindSender(as)
		if err != nil {
			return nil, err
		}
		change, err := build(view, author)
		if change == nil || err != nil {
			return nil, err
		} else if err := tx.requireClean(author.Lane); err != nil {
			return nil, err
		}
		files := map[string][]byte{reservation.GetPath(author): reservation.Render(change.grants)}
		maps.Copy(files, change.files)
		return tx.buildCommit(base, store.NewAuthor(author), files, format.RenderCommitMessage(author.Slug()+": "+change.subject, change.trailer, ""))
	}})
	err = convertError(err, tx.route.Branch)
	if refused, isRefused := errors.AsType[*Refused](err); isRefused && refused.Code == CodeTransport && result.Attempts > 0 {
		refused.Code = CodeUnconfirmed
	} else if result.Attempts > 0 && errors.Is(err, publish.ErrContended) {
		err = &Refused{Code: CodeUnconfirmed, Reason: err.Error()}
	}
	return tx.buildOutcome(result), err
}
