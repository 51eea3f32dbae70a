package publish

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/transport"
	"gitnova/internal/scripttest"
)

const (
	testBranch   = "main"
	pushDuration = 300 * time.Millisecond
)

var (
	errRefLocked = &transport.Error{Err: errors.New("cannot lock ref")}
	errDeclined  = &transport.Error{Err: errors.New("hook declined"), Declined: true}
)

// fakeRemote is a Remote and its Connection. It shares the publisher's object
// store, so it only has to track the tip.
type fakeRemote struct {
	tip git.ID
	// onPush, if not nil, runs before the ref update of each push. An error fails the push.
	onPush func(commits []*git.Commit) error
	// lostReplyCount is the number of successful pushes that will report a failure.
	lostReplyCount int
	// pushTimes holds the start time of each push.
	pushTimes             []time.Time
	openCount, fetchCount int
}

func (r *fakeRemote) Connect(context.Context, string, transport.Service) (Connection, error) {
	r.openCount++
	return r, nil
}

func (r *fakeRemote) Describe() Endpoint { return Endpoint{Name: "origin"} }
func (r *fakeRemote) Close()             { r.openCount = 0 }

func (r *fakeRemote) ReadTip(ctx context.Context) (RemoteState, error) {
	return RemoteState{Tip: r.tip}, ctx.Err()
}

func (r *fakeRemote) Fetch(context.Context, FetchRequest) (git.ID, error) {
	r.fetchCount++
	return r.tip, nil
}

func (r *fakeRemote) Push(_ context.Context, oldID git.ID, commits []*git.Commit) error {
	r.pushTimes = append(r.pushTimes, time.Now())
	time.Sleep(pushDuration)
	if r.onPush != nil {
		if err := r.onPush(commits); err != nil {
			return err
		}
	}
	if oldID != r.tip {
		return errRefLocked
	}
	if r.tip = commits[len(commits)-1].ID; r.lostReplyCount > 0 {
		r.lostReplyCount--
		return &transport.Error{Err: errors.New("connection closed")}
	}
	return nil
}

// fakeStorage keeps the branch in memory.
type fakeStorage struct {
	Cache
	head git.ID
	// updateDuration simulates a slow disk.
	updateDuration time.Duration
	rejected       map[string]git.ID
}

func (s *fakeStorage) LoadBranch(string) (git.ID, error) { return s.head, nil }

func (s *fakeStorage) PlanUpdate(_ string, oldID, newID git.ID, _ string) (func() error, error) {
	return func() error {
		if time.Sleep(s.updateDuration); s.head != oldID {
			return gitdir.ErrRefChanged
		}
		s.head = newID
		return nil
	}, nil
}

func (s *fakeStorage) SaveRejected(ref string, commit git.ID, _ string) error {
	s.rejected[ref] = commit
	return nil
}

// A fixture is a Publisher with fakes, and its Rules. Each commit adds one file,
// whose name is the commit message. The commit "re-X" depends on the commit "X".
type fixture struct {
	Publisher
	t       *testing.T
	remote  *fakeRemote
	storage *fakeStorage
	// invalidName is the commit that ValidateCommit rejects.
	invalidName string
}

func newFixture(t *testing.T) *fixture {
	repo := scripttest.Must(git.Init(t.TempDir(), testBranch, true))
	t.Cleanup(repo.Close)
	writer := scripttest.Must(gitdir.Open(t.Context(), repo))
	t.Cleanup(writer.Close)
	f := &fixture{t: t, remote: &fakeRemote{}, storage: &fakeStorage{Cache: Cache{writer}, rejected: map[string]git.ID{}}}
	f.Publisher = Publisher{Repo: repo, Storage: f.storage, Rules: f, Remote: f.remote, RemoteName: "origin", Branch: testBranch, MaxAttempts: 25}
	return f
}

func (f *fixture) IsToolCommit(*git.Commit) bool { return true }

func (f *fixture) RebaseCommit(commit *git.Commit, onto git.ID) (*git.Commit, error) {
	return f.buildCommit(commit.Subject(), onto), nil
}

func (f *fixture) ValidateCommit(commit *git.Commit) (string, error) {
	if commit.Subject() == f.invalidName {
		return "invalid name", nil
	}
	return "", nil
}

func (f *fixture) DependsOn(commit, rejected *git.Commit) bool {
	return commit.Subject() == "re-"+rejected.Subject()
}

func (f *fixture) buildCommit(name string, parent git.ID) *git.Commit {
	tree := scripttest.Must(f.Repo.EditTree(scripttest.Must(f.Repo.ReadTreeID(parent)), git.Edits{name: f.Repo.StageFile([]byte(name))}))
	author := git.Person{Name: "Ada", Email: "ada@example.com", When: time.Now()}
	return &git.Commit{Tree: tree, Author: author, Committer: author, Message: name}
}

func (f *fixture) newJob(name string) Job {
	return Job{Build: func(base Base) (*git.Commit, error) { return f.buildCommit(name, base.Head), nil }}
}

// publishFile publishes the commit name, and checks that the connection was closed.
func (f *fixture) publishFile(name string) (Result, error) {
	f.t.Helper()
	result, err := f.Publish(f.t.Context(), f.newJob(name))
	if f.remote.openCount != 0 {
		f.t.Error("Publish did not close its connection")
	}
	return result, err
}

// commitOffline adds unpushed commits to the local branch.
func (f *fixture) commitOffline(names ...string) {
	offline := f.Publisher
	offline.Remote = nil
	for _, name := range names {
		scripttest.Must(offline.Publish(f.t.Context(), f.newJob(name)))
	}
}

// pushAsOtherWriter adds the commit name to the remote.
func (f *fixture) pushAsOtherWriter(name string) {
	commit := f.buildCommit(name, f.remote.tip)
	commit.Committer.Name = "Bo"
	if !f.remote.tip.IsZero() {
		commit.Parents = []git.ID{f.remote.tip}
	}
	scripttest.RequireNoError(f.t, f.Repo.StageCommit(f.t.Context(), commit))
	f.remote.tip = commit.ID
}

// assertHistory compares the space-separated messages up to tip, oldest first.
func (f *fixture) assertHistory(tip git.ID, expected string) {
	f.t.Helper()
	var messages []string
	for !tip.IsZero() {
		commit := scripttest.Must(f.Repo.ReadCommit(tip))
		messages, tip = append(messages, commit.Subject()), commit.Parent()
	}
	slices.Reverse(messages)
	if actual := strings.Join(messages, " "); actual != expected {
		f.t.Errorf("history is %q, expected %q", actual, expected)
	}
}

// assertPublished checks the remote's history, and that both local refs match it.
func (f *fixture) assertPublished(expected string) {
	f.t.Helper()
	f.assertHistory(f.remote.tip, expected)
	if tracked := scripttest.Must(f.Repo.ReadRef(f.getTrackingRef())); tracked != f.remote.tip || f.storage.head != f.remote.tip {
		f.t.Errorf("branch is %s and tracking ref is %s, expected %s", f.storage.head, tracked, f.remote.tip)
	}
}
