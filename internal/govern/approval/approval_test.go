package approval

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

var hash = "sha3-256:" + strings.Repeat("a", 64)

type fixture struct {
	*Store
	t     *testing.T
	clock time.Time
}

func newFixture(t *testing.T) *fixture {
	dir := t.TempDir()
	f := &fixture{t: t, clock: time.Unix(1e9, 5e8)}
	f.Store = &Store{Path: filepath.Join(dir, "approvals"), StateDir: dir, PendingTTL: time.Hour, clock: func() time.Time { return f.clock }}
	f.assertClaim("pending", 1, 0)
	return f
}

// assertClaim claims the request, then checks the result and the sizes of the lists.
func (f *fixture) assertClaim(result string, pending, approved int) {
	f.t.Helper()
	actual := "pending"
	usedApproval, err := f.Claim(f.t.Context(), Request{Hash: hash}, func(string) (int, error) { return 0, nil })
	if _, denied := errors.AsType[*DeniedError](err); denied {
		actual = "denied"
	} else if f.requireNoError(err); usedApproval != nil {
		actual = "allowed"
	}
	o, err := f.ReadOverview()
	if f.requireNoError(err); actual != result || len(o.Pending) != pending || len(o.Approved) != approved {
		f.t.Fatalf("claim result %s with %+v; expected %s, %d pending, %d approved", actual, o, result, pending, approved)
	}
}

func (f *fixture) requireNoError(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) approve(uses int) error {
	_, err := f.Approve(f.t.Context(), hash, "ada", time.Minute, uses)
	return err
}

func TestUsesAndExpiry(t *testing.T) {
	f := newFixture(t)
	f.requireNoError(f.approve(2))
	if err := f.approve(2); !errors.Is(err, ErrNotPending) {
		t.Errorf("approved twice: %v", err)
	}
	f.assertClaim("allowed", 0, 1)
	f.assertClaim("allowed", 0, 0)
	f.assertClaim("pending", 1, 0)
	f.requireNoError(f.approve(1))
	f.clock = f.clock.Add(time.Minute)
	f.assertClaim("pending", 1, 0)
}

func TestOneRequestGetsOneApproval(t *testing.T) {
	f := newFixture(t)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			if err := f.approve(1); err != nil && !errors.Is(err, ErrNotPending) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	f.assertClaim("allowed", 0, 0)
	if err := f.approve(1); !errors.Is(err, ErrNotPending) {
		t.Errorf("approved again after its use: %v", err)
	}
	f.assertClaim("pending", 1, 0)
}

func TestExpiredRequestCanBeResubmitted(t *testing.T) {
	f := newFixture(t)
	f.clock = f.clock.Add(2 * time.Hour)
	_, denyErr := f.Deny(hash, "ada", "")
	if o, _ := f.ReadOverview(); len(o.Pending) != 0 || o.Expired != 1 || !errors.Is(f.approve(1), ErrNotPending) || !errors.Is(denyErr, ErrNotPending) {
		t.Errorf("%+v, %v", o, denyErr)
	}
	f.assertClaim("pending", 1, 0)
}

func TestDenialIsPermanent(t *testing.T) {
	f := newFixture(t)
	f.requireNoError(f.approve(5))
	pending, _ := GetStatePaths(f.StateDir)
	f.requireNoError(os.Remove(pending))
	if request, err := f.FindDeniable(hash); err != nil || request.Hash != hash {
		t.Errorf("%+v, %v", request, err)
	}
	_, err := f.Deny(hash, "ada", "no")
	f.requireNoError(err)
	f.assertClaim("denied", 0, 0)
	if err := f.approve(1); !errors.Is(err, ErrNotPending) {
		t.Errorf("approved after a denial: %v", err)
	}
}

func TestCorruptDenialsFileDenies(t *testing.T) {
	text := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	for _, corrupt := range []func(path string) error{
		text(`{"proposal_hash":"sha3-256:bb`), text("{}\n"), text(`{"proposal_hash":"sha3-256:bb"}`), text("\x00\x00"),
		func(path string) error { return os.Mkdir(path, 0o700) },
		func(path string) error { return os.Symlink("gone", path) },
	} {
		f := newFixture(t)
		f.requireNoError(f.approve(1))
		f.requireNoError(corrupt(GetDenialsPath(f.Path)))
		f.assertClaim("denied", 0, 1)
		f.requireNoError(os.Remove(GetDenialsPath(f.Path)))
		f.assertClaim("allowed", 0, 0)
	}
}

func TestFilesWithBOMAndCRLF(t *testing.T) {
	f := newFixture(t)
	f.requireNoError(os.WriteFile(f.Path, []byte("\ufeff"+`{"approval_id":"a","proposal_hash":"`+hash+`","expires_at":2e9}`+"\r\n\r\nnot a row"), 0o600))
	f.requireNoError(os.WriteFile(GetDenialsPath(f.Path), []byte("\ufeff\r\n"), 0o600))
	f.assertClaim("allowed", 0, 0)
	f.assertClaim("pending", 1, 0)
	f.requireNoError(f.approve(1))
	f.assertClaim("allowed", 0, 0)
}

func TestInvalidApprovalLineIsReported(t *testing.T) {
	const validFields = `"approval_id":"a","expires_at":2e9`
	for fields, ignored := range map[string]bool{
		validFields: false, validFields + `,"uses":1.0`: true, validFields + ",": true,
		`"approval_id":"a","expires_at":"2e9"`: true, `"approval_id":"a"`: true, `"expires_at":2e9`: true,
	} {
		f := newFixture(t)
		f.requireNoError(os.WriteFile(f.Path, []byte("\n"+`{"proposal_hash":"`+hash+`",`+fields+"}"), 0o600))
		o, err := f.ReadOverview()
		if f.requireNoError(err); strings.HasPrefix(o.Skipped, "line 2 of ") != ignored || (len(o.Approved) == 0) != ignored {
			t.Errorf("%s: %+v", fields, o)
		}
	}
}
