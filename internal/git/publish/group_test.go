package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
	"gitnova/internal/scripttest"
)

// slowReadRemote is a fakeRemote whose ReadTip takes time, and which counts those calls.
type slowReadRemote struct {
	*fakeRemote
	readCount *int
}

func (r slowReadRemote) Connect(context.Context, string, transport.Service) (Connection, error) {
	return r, nil
}

func (r slowReadRemote) ReadTip(ctx context.Context) (RemoteState, error) {
	*r.readCount++
	time.Sleep(pushDuration)
	return r.fakeRemote.ReadTip(ctx)
}

// newSharedWriter returns the Publisher of one process that uses the fixture's
// repository as a SharedStore.
func (f *fixture) newSharedWriter() *Publisher {
	f.storage.ReleaseLock()
	store, publisher := OpenSharedStore(f.t.Context(), f.Repo), f.Publisher
	f.t.Cleanup(store.Close)
	publisher.Storage = store
	return &publisher
}

type writerOutcome struct {
	Result
	err error
}

// publishConcurrently publishes each name from its own writer. The first starts a
// push, and the others commit in order during that push.
func (f *fixture) publishConcurrently(names ...string) map[string]*writerOutcome {
	var writers sync.WaitGroup
	outcomes := map[string]*writerOutcome{}
	for _, name := range names {
		outcome, publisher := &writerOutcome{}, f.newSharedWriter()
		outcomes[name] = outcome
		writers.Go(func() { outcome.Result, outcome.err = publisher.Publish(f.t.Context(), f.newJob(name)) })
		synctest.Wait()
	}
	writers.Wait()
	return outcomes
}

// assertDelivered checks that each named writer reported its own commit on the remote.
func (f *fixture) assertDelivered(outcomes map[string]*writerOutcome, names ...string) {
	f.t.Helper()
	for _, name := range names {
		outcome := outcomes[name]
		if outcome.err != nil || !outcome.Pushed || scripttest.Must(f.Repo.ReadCommit(outcome.Commit)).Subject() != name ||
			!scripttest.Must(f.Repo.IsAncestor(outcome.Commit, f.remote.tip)) {
			f.t.Errorf("writer %s has result %+v and error %v, expected its published commit", name, outcome.Result, outcome.err)
		}
	}
}

func (f *fixture) readSharedBranch() git.ID { return scripttest.Must(f.Repo.ReadRef("HEAD")) }

func TestWaitingWritersShareOnePush(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.assertDelivered(f.publishConcurrently("a", "b", "c", "d"), "a", "b", "c", "d")
		if f.assertHistory(f.remote.tip, "a b c d"); len(f.remote.pushTimes) != 2 {
			t.Errorf("%d pushes, expected 2", len(f.remote.pushTimes))
		}
	})
}

func TestWritersLearnTheirRebasedCommits(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.loseRaces(1)
		f.assertDelivered(f.publishConcurrently("a", "b", "c"), "a", "b", "c")
		if f.assertHistory(f.remote.tip, "other1 a b c"); len(f.remote.pushTimes) != 2 || f.readSharedBranch() != f.remote.tip {
			t.Errorf("%d pushes and the branch at %s, expected 2 and %s", len(f.remote.pushTimes), f.readSharedBranch(), f.remote.tip)
		}
	})
}

func TestWriterLearnsRejectionFromAnotherProcess(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.remote.onPush = failPushesOf("c", errDeclined)
		outcomes := f.publishConcurrently("a", "b", "c", "re-c", "d")
		f.assertDelivered(outcomes, "a", "b", "d")
		f.assertHistory(f.readSharedBranch(), "a b d")
		for _, name := range []string{"c", "re-c"} {
			rejection, isRejected := errors.AsType[*RejectedError](outcomes[name].err)
			if !isRejected || rejection.Commit.Subject() != name || rejection.Cause.Err.Error() != errDeclined.Err.Error() ||
				scripttest.Must(f.Repo.ReadRef(rejection.Ref)) != outcomes[name].Commit {
				t.Errorf("writer %s has error %v, expected the rejection of its commit", name, outcomes[name].err)
			}
		}
	})
}

func TestWaitingWritersShareTimeout(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.remote.onPush = failPushesOf("a", &transport.Error{Err: transport.ErrTimeout})
		for name, outcome := range f.publishConcurrently("a", "b", "c") {
			if _, isUnpushed := errors.AsType[*UnpushedError](outcome.err); !isUnpushed || outcome.Pushed || !errors.Is(outcome.err, transport.ErrTimeout) {
				t.Errorf("writer %s has error %v, expected an unpushed commit after a timeout", name, outcome.err)
			}
		}
		if f.assertHistory(f.readSharedBranch(), "a b c"); len(f.remote.pushTimes) != 1 {
			t.Errorf("%d pushes, expected 1", len(f.remote.pushTimes))
		}
		f.remote.onPush = nil
		time.Sleep(time.Second)
		f.assertDelivered(f.publishConcurrently("d"), "d")
		f.assertHistory(f.remote.tip, "a b c d")
	})
}

func TestLaterRemoteReceivesWholeHistory(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.Remote = nil
		f.publishConcurrently("a", "b")
		f.Remote = f.remote
		result, err := f.newSharedWriter().Publish(t.Context(), Job{})
		assertSuccess(t, result, err, 1, 2)
		f.assertHistory(f.remote.tip, "a b")
	})
}

func TestDeferredCommitJoinsNextPush(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.pushAsOtherWriter("other")
		job := f.newJob("cursor")
		job.IsDeferred = true
		if result := scripttest.Must(f.newSharedWriter().Publish(t.Context(), job)); result.Pushed || len(f.remote.pushTimes) != 0 {
			t.Errorf("result %+v, expected no push", result)
		}
		f.assertHistory(f.readSharedBranch(), "other cursor")
		f.assertDelivered(f.publishConcurrently("a"), "a")
		f.assertHistory(f.remote.tip, "other cursor a")
	})
}

func TestConcurrentPullsShareOneFetch(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.pushAsOtherWriter("other")
		readCount := 0
		f.Remote = slowReadRemote{f.remote, &readCount}
		var readers sync.WaitGroup
		for range 5 {
			publisher := f.newSharedWriter()
			readers.Go(func() {
				if result, _, err := publisher.Pull(t.Context(), "pull"); err != nil || result.Head != f.remote.tip {
					t.Errorf("result %+v and error %v, expected the remote tip", result, err)
				}
			})
			time.Sleep(time.Millisecond)
		}
		// The first fetch began before the other readers did, so they need one more.
		if readers.Wait(); readCount != 2 {
			t.Errorf("%d fetches, expected 2", readCount)
		}
	})
}

func TestConditionalCommitIsRebuiltAndNeverKept(t *testing.T) {
	errTaken := errors.New("the name is taken")
	for name, test := range map[string]struct {
		pushErr, expectedErr error
		takenName, expected  string
	}{
		"granted":  {expected: "a other1 claim"},
		"taken":    {takenName: "other1", expectedErr: errTaken, expected: "a other1"},
		"declined": {pushErr: errDeclined, expectedErr: errDeclined, expected: "a"},
		"denied":   {pushErr: &transport.Error{Err: transport.ErrDenied}, expectedErr: transport.ErrDenied, expected: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakes(t, func(t *testing.T, f *fixture) {
				f.publishConcurrently("a")
				f.remote.pushTimes = nil
				if f.loseRaces(1); test.pushErr != nil {
					f.remote.onPush = failPushesOf("claim", test.pushErr)
				}
				result, err := f.newSharedWriter().Publish(t.Context(), Job{IsConditional: true, Build: func(base Base) (*git.Commit, error) {
					if scripttest.Must(f.Repo.ReadCommit(base.Head)).Subject() == test.takenName {
						return nil, errTaken
					}
					return f.buildCommit("claim", base.Head), nil
				}})
				if !errors.Is(err, test.expectedErr) || result.Pushed != (err == nil) {
					t.Errorf("result %+v and error %v, expected error %v", result, err, test.expectedErr)
				}
				f.remote.onPush = nil
				f.publishConcurrently("b")
				f.assertHistory(f.remote.tip, test.expected+" b")
				if refs := scripttest.Must(f.Repo.ListRefs(RejectedRefPrefix)); len(refs) > 0 {
					t.Errorf("the rejected refs are %v, expected none", refs)
				}
			})
		})
	}
}

func TestJournalClaimSkipsRunningProcess(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		var stores []*SharedStore
		var names []string
		for index := range 3 {
			if index == 2 {
				stores[1].Close() // as a killed process, it leaves its record
			}
			store := OpenSharedStore(t.Context(), f.newSharedWriter().Repo)
			defer store.Close()
			stores, names = append(stores, store), append(names, scripttest.Must(store.ClaimJournal("send")))
			scripttest.RequireNoError(t, store.WriteJournal(names[index], fmt.Sprint(index)))
		}
		if slices.Index(names, names[2]) != 1 {
			t.Errorf("the claimed records are %v, expected the third to equal only the second", names)
		}
	})
}
