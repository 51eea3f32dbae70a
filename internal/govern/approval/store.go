package approval

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// DefaultPendingTTL is how long an undecided request stays pending.
const DefaultPendingTTL = 7 * 24 * time.Hour

const lockTimeout = 10 * time.Second

// A Store locates the approval files. Approvers write Path and the denials file.
// The process that evaluates proposals only reads those, and writes to StateDir.
type Store struct {
	Path       string
	StateDir   string
	PendingTTL time.Duration
	// clock replaces time.Now in tests.
	clock func() time.Time
}

// GetDenialsPath returns the path of the denials file for an approvals file.
func GetDenialsPath(approvals string) string { return approvals + ".denials" }

// GetStatePaths returns the paths of the pending requests and the use records in dir.
func GetStatePaths(dir string) (pending, used string) {
	return filepath.Join(dir, "pending.jsonl"), filepath.Join(dir, "used.jsonl")
}

func (s *Store) getUnixTime() float64 {
	now := time.Now
	if s.clock != nil {
		now = s.clock
	}
	return float64(now().UnixMicro()) / 1e6
}

// A ledger is a snapshot of the store's files.
type ledger struct {
	now, ttl  float64
	approvals []Approval
	// skippedApproval is the number of the first invalid line of the approvals file, or 0.
	skippedApproval int
	denialRows      []Denial
	denials         map[string]Denial
	// denialsProblem is set if the denials file is unreadable or corrupt.
	denialsProblem string
	requests       map[string]Request
	uses, refunds  map[string]int
	lastUse        map[string]float64
}

// readLedger loads the rows for hash, or all rows if hash is empty.
func (s *Store) readLedger(hash string) (*ledger, error) {
	l := &ledger{
		now: s.getUnixTime(), ttl: s.PendingTTL.Seconds(), denials: map[string]Denial{}, requests: map[string]Request{},
		uses: map[string]int{}, refunds: map[string]int{}, lastUse: map[string]float64{},
	}
	// Read every line: a corrupt line may have been the denial of this request.
	denials, badLine, err := readRows[Denial](GetDenialsPath(s.Path), "")
	if err != nil {
		l.denialsProblem = "the denials cannot be read: " + err.Error()
	} else if badLine > 0 {
		l.denialsProblem = fmt.Sprintf("line %d of %s is corrupt", badLine, GetDenialsPath(s.Path))
	}
	l.denialRows = denials
	for _, denial := range denials {
		l.denials[denial.Hash] = denial
	}
	if l.approvals, l.skippedApproval, err = readRows[Approval](s.Path, hash); err != nil {
		return nil, err
	}
	pendingPath, usedPath := GetStatePaths(s.StateDir)
	requests, _, err := readRows[Request](pendingPath, hash)
	if err != nil {
		return nil, err
	}
	for i, request := range requests {
		request.Sequence = i
		l.requests[request.Hash] = request
	}
	uses, _, err := readRows[useRecord](usedPath, hash)
	for _, u := range uses {
		if u.IsRefund {
			l.refunds[u.ApprovalID]++
			continue
		}
		l.uses[u.ApprovalID]++
		l.lastUse[u.Hash] = max(l.lastUse[u.Hash], u.UsedAt)
	}
	return l, err
}

func (l *ledger) isDenied(hash string) bool {
	_, found := l.denials[hash]
	return found
}

func (l *ledger) isUnexpired(r Request) bool { return l.now-r.RequestedAt <= l.ttl }

// isServed reports whether an approval was used since the request was recorded.
func (l *ledger) isServed(r Request) bool { return l.lastUse[r.Hash] >= r.RequestedAt }

func (l *ledger) countUsesLeft(a Approval) int {
	if a.ExpiresAt <= l.now || l.isDenied(a.Hash) {
		return 0
	}
	return max(0, a.GetUseLimit()-l.uses[a.ID]+l.refunds[a.ID])
}

// A Usable approval is unexpired, not denied, and has uses left.
type Usable struct {
	Approval
	UsesLeft int `json:"uses_left"`
	// AllowLimit is the number of allows that the log may have for it, refunded ones included.
	AllowLimit int `json:"-"`
}

func (l *ledger) listUsable() (usable []Usable) {
	for _, a := range l.approvals {
		if left := l.countUsesLeft(a); left > 0 {
			usable = append(usable, Usable{a, left, max(a.GetUseLimit(), a.GetUseLimit()+l.refunds[a.ID])})
		}
	}
	return usable
}

// An Overview lists the current requests, approvals and denials, oldest first.
type Overview struct {
	Pending  []Request `json:"pending"`
	Approved []Usable  `json:"approved"`
	Denied   []Denial  `json:"denied"`
	// Expired counts the requests that stayed undecided for longer than PendingTTL.
	Expired int `json:"expired"`
	// While DenialsProblem is set, every request that needs an approval is denied.
	DenialsProblem string `json:"denials_problem,omitempty"`
	// Skipped describes the first invalid line of the approvals file.
	Skipped string `json:"skipped,omitempty"`
	// PathProblem is set if the store's paths are not those of a gate.
	PathProblem string `json:"path_problem,omitempty"`
}

// ReadOverview reads all files of the store.
func (s *Store) ReadOverview() (*Overview, error) {
	l, err := s.readLedger("")
	if err != nil {
		return nil, err
	}
	o := &Overview{Approved: l.listUsable(), DenialsProblem: l.denialsProblem, PathProblem: s.findStateProblem()}
	if l.skippedApproval > 0 {
		o.Skipped = fmt.Sprintf("line %d of %s is ignored: expected one JSON object with an approval_id, "+
			"a lower-case proposal_hash, times as numbers and uses as an integer", l.skippedApproval, s.Path)
	}
	o.Denied = slices.SortedFunc(maps.Values(l.denials), func(a, b Denial) int {
		return cmp.Or(cmp.Compare(a.DeniedAt, b.DeniedAt), cmp.Compare(a.Hash, b.Hash))
	})
	approved := map[string]bool{}
	for _, a := range o.Approved {
		approved[a.Hash] = true
	}
	for _, r := range l.requests {
		switch {
		case l.isDenied(r.Hash) || l.isServed(r) || approved[r.Hash]:
		case l.isUnexpired(r):
			o.Pending = append(o.Pending, r)
		default:
			o.Expired++
		}
	}
	slices.SortFunc(o.Pending, func(a, b Request) int { return cmp.Compare(a.Sequence, b.Sequence) })
	if len(o.Pending) > 0 {
		if err := s.checkApprovalsPath(o.Pending[len(o.Pending)-1]); err != nil {
			o.PathProblem = err.Error()
		}
	}
	return o, nil
}

// ListPendingHashes returns the set of the pending requests' hashes.
func (s *Store) ListPendingHashes() (map[string]bool, error) {
	overview, err := s.ReadOverview()
	if err != nil {
		return nil, err
	}
	hashes := map[string]bool{}
	for _, request := range overview.Pending {
		hashes[request.Hash] = true
	}
	return hashes, nil
}
