package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/transport"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// runWithFakes runs test with a new fixture and a fake clock.
func runWithFakes(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t)) })
}

func assertSuccess(t *testing.T, result Result, err error, attempts, published int) {
	t.Helper()
	if err != nil || !result.Pushed || result.Attempts != attempts || result.Published != published {
		t.Errorf("result %+v and error %v, expected %d commits published in %d attempts", result, err, published, attempts)
	}
}

func assertUnpushed(t *testing.T, result Result, err error, attempts int) {
	t.Helper()
	if _, isUnpushed := errors.AsType[*UnpushedError](err); !isUnpushed || result.Pushed || result.Attempts != attempts {
		t.Errorf("result %+v and error %v, expected an UnpushedError after %d attempts", result, err, attempts)
	}
}

// failPushesOf returns an onPush function that fails the pushes that contain the commit name.
func failPushesOf(name string, err error) func([]*git.Commit) error {
	return func(commits []*git.Commit) error {
		if slices.ContainsFunc(commits, func(commit *git.Commit) bool { return commit.Subject() == name }) {
			return err
		}
		return nil
	}
}

// loseRaces makes another writer push first during the next count pushes.
func (f *fixture) loseRaces(count int) {
	f.remote.onPush = func([]*git.Commit) error {
		if attempt := len(f.remote.pushTimes); attempt <= count {
			f.pushAsOtherWriter(fmt.Sprint("other", attempt))
		}
		return nil
	}
}

func TestLocalUpdateOverlapsPush(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.storage.updateDuration = pushDuration
		startTime := time.Now()
		result, err := f.publishFile("a")
		assertSuccess(t, result, err, 1, 1)
		if elapsed := time.Since(startTime); elapsed != pushDuration || f.remote.fetchCount != 0 {
			t.Errorf("%v on the fake clock and %d fetches, expected %v and none", elapsed, f.remote.fetchCount, pushDuration)
		}
		f.assertPublished("a")
	})
}

func TestOfflineCommitsArePushedTogetherLater(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.commitOffline("a", "b")
		f.assertHistory(f.remote.tip, "")
		f.pushAsOtherWriter("other")
		result, err := f.Publish(t.Context(), Job{})
		assertSuccess(t, result, err, 1, 2)
		f.assertPublished("other a b")
	})
}

func TestLostRaceRebasesAndRetries(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.loseRaces(2)
		result, err := f.publishFile("a")
		assertSuccess(t, result, err, 3, 1)
		if result.Commit != f.remote.tip || result.Fetched != 2 {
			t.Errorf("result %+v, expected the rebased commit %s and 2 fetched commits", result, f.remote.tip)
		}
		f.assertPublished("other1 other2 a")
	})
}

func TestMaxAttemptsKeepsCommitAndBoundsBackoff(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.loseRaces(f.MaxAttempts)
		result, err := f.publishFile("a")
		assertUnpushed(t, result, err, f.MaxAttempts)
		if head := scripttest.Must(f.Repo.ReadCommit(f.storage.head)); head.Subject() != "a" || head.Parent() != f.remote.tip {
			t.Errorf("the local tip is %+v, expected the commit a on the remote tip", head)
		}
		pushTimes, longestDelay := f.remote.pushTimes, time.Duration(0)
		for index := 1; index < len(pushTimes); index++ {
			delay := pushTimes[index].Sub(pushTimes[index-1]) - pushDuration
			if limit := min(pushDuration<<index, maxBackoff); delay >= limit {
				t.Errorf("the delay after failure %d is %v, expected less than %v", index, delay, limit)
			}
			longestDelay = max(longestDelay, delay)
		}
		if longestDelay <= 2*pushDuration {
			t.Errorf("the longest delay is %v, expected the backoff to grow", longestDelay)
		}
		if delay := time.Since(pushTimes[len(pushTimes)-1]) - pushDuration; delay != 0 {
			t.Errorf("Publish slept %v after the last attempt", delay)
		}
	})
}

func TestLostReplyDoesNotDuplicateCommit(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.MaxAttempts, f.remote.lostReplyCount = 1, 1
		result, err := f.publishFile("a")
		assertSuccess(t, result, err, 1, 1)
		f.assertPublished("a")
	})
}

func TestCommitThatBecomesEmptyIsDropped(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.loseRaces(1)
		result, err := f.publishFile("other1")
		assertSuccess(t, result, err, 1, 0)
		f.assertPublished("other1")
	})
}

func TestAttemptsByFailureKind(t *testing.T) {
	for name, test := range map[string]struct {
		err      error
		attempts int
	}{
		"stall":       {errRefLocked, maxStalls},
		"timeout":     {&transport.Error{Err: transport.ErrTimeout}, 1},
		"unavailable": {&transport.Error{Err: transport.ErrUnavailable}, 1},
		"overloaded":  {&transport.Error{Err: transport.ErrOverloaded, PackBytes: largePackBytes}, 1},
		"denied":      {&transport.Error{Err: transport.ErrDenied}, 1},
		"local":       {errors.New("cannot read an object"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakes(t, func(t *testing.T, f *fixture) {
				f.remote.onPush = failPushesOf("a", test.err)
				result, err := f.publishFile("a")
				if assertUnpushed(t, result, err, test.attempts); !errors.Is(err, test.err) {
					t.Errorf("error %v, expected %v", err, test.err)
				}
				f.assertHistory(f.storage.head, "a")
			})
		})
	}
}

func TestCancellationInterruptsBackoff(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithTimeout(t.Context(), pushDuration+time.Nanosecond)
		defer cancel()
		f.loseRaces(f.MaxAttempts)
		result, err := f.Publish(ctx, f.newJob("a"))
		assertUnpushed(t, result, err, 1)
		if deadline, _ := ctx.Deadline(); !time.Now().Equal(deadline) {
			t.Errorf("Publish returned %v after the deadline", time.Since(deadline))
		}
		f.assertHistory(f.storage.head, "a")
	})
}

func TestRejectedCommitDoesNotBlockIndependentCommits(t *testing.T) {
	for name, configure := range map[string]func(*fixture){
		"declined": func(f *fixture) { f.remote.onPush = failPushesOf("b", errDeclined) },
		"invalid":  func(f *fixture) { f.invalidName = "b" },
		"oversized": func(f *fixture) {
			f.remote.onPush = failPushesOf("b", &transport.Error{Err: errors.New("connection closed"), PackBytes: largePackBytes})
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakes(t, func(t *testing.T, f *fixture) {
				f.commitOffline("a", "b", "re-b")
				configure(f)
				result, err := f.publishFile("c")
				scripttest.RequireNoError(t, err)
				f.assertPublished("a c")
				var names []string
				for _, rejection := range result.Rejected {
					names = append(names, scripttest.Must(f.Repo.ReadCommit(f.storage.rejected[rejection.Ref])).Subject())
				}
				if expected := []string{"b", "re-b"}; !slices.Equal(names, expected) {
					t.Errorf("the saved rejected commits are %v, expected %v", names, expected)
				}
			})
		})
	}
}

func TestDeclinedJobCommitReturnsRejectedError(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.pushAsOtherWriter("other")
		f.remote.onPush = failPushesOf("a", errDeclined)
		result, err := f.publishFile("a")
		if rejection, isRejected := errors.AsType[*RejectedError](err); !isRejected || f.storage.rejected[rejection.Ref] != result.Commit || result.Attempts != 1 {
			t.Errorf("result %+v and error %v, expected a saved rejection after one attempt", result, err)
		}
		f.assertPublished("other")
	})
}

func TestRewrittenRemoteIsNotPushedTo(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		firstCommit := scripttest.Must(f.publishFile("a")).Commit
		scripttest.Must(f.publishFile("b"))
		f.remote.tip = firstCommit
		if result, err := f.publishFile("c"); !errors.Is(err, ErrRewritten) || result.Attempts != 0 {
			t.Errorf("result %+v and error %v, expected ErrRewritten and no push", result, err)
		}
		f.AcceptRewrite = true
		_, _, err := f.Pull(t.Context(), "pull")
		scripttest.RequireNoError(t, err)
		f.assertPublished("a")
	})
}

func TestConcurrentlyMovedBranchIsNotOverwritten(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.commitOffline("user")
		userCommit := f.storage.head
		f.storage.head = git.ID{}
		f.remote.onPush = failPushesOf("a", &transport.Error{Err: transport.ErrDenied})
		job := f.newJob("a")
		job.Check = func() error {
			f.storage.head = userCommit
			return nil
		}
		if _, err := f.Publish(t.Context(), job); !errors.Is(err, gitdir.ErrRefChanged) {
			t.Errorf("error %v, expected ErrRefChanged", err)
		}
		f.assertHistory(f.storage.head, "user")
	})
}

func TestCacheDiscardsUnpushedCommit(t *testing.T) {
	runWithFakes(t, func(t *testing.T, f *fixture) {
		f.Storage = f.storage.Cache
		f.remote.onPush = failPushesOf("a", errRefLocked)
		if _, err := f.publishFile("a"); !errors.Is(err, errRefLocked) {
			t.Errorf("error %v, expected %v", err, errRefLocked)
		}
		result, err := f.publishFile("b")
		assertSuccess(t, result, err, 1, 1)
		f.assertHistory(f.remote.tip, "b")
	})
}
