package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/git"
	"gitnova/internal/scripttest"
)

const mainRef = "refs/heads/main"

func TestMain(m *testing.M) {
	loopback.UnsetUserEnvironment()
	scripttest.Main(m)
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(formatError(err))
	}
}

// formatError returns the message of err with its transcript.
func formatError(err error) string {
	if failure, ok := errors.AsType[*Error](err); ok {
		return err.Error() + "\n" + failure.Transcript
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func assertErrorContains(t *testing.T, err error, substring string) {
	t.Helper()
	if err == nil || !strings.Contains(formatError(err), substring) {
		t.Fatalf("actual %q, expected an error that contains %q", formatError(err), substring)
	}
}

func runGit(t *testing.T, directory string, args ...string) string {
	t.Helper()
	return scripttest.MustExec(t, directory, "git", args...)
}

// newRepo creates a repository with settings, which alternate keys and values.
func newRepo(t *testing.T, settings ...string) string {
	directory := t.TempDir()
	runGit(t, directory, "init", "-q", "--template=")
	for pair := range slices.Chunk(settings, 2) {
		runGit(t, directory, "config", "--add", pair[0], pair[1])
	}
	return directory
}

// newRoot creates a directory that contains an empty bus.git.
func newRoot(t *testing.T) string {
	root := t.TempDir()
	runGit(t, root, "init", "-q", "--bare", "--template=", "bus.git")
	return root
}

func openRemote(t *testing.T, directory, name string, push bool) *Remote {
	t.Helper()
	repo, err := git.Open(directory)
	requireNoError(t, err)
	t.Cleanup(repo.Close)
	remote, err := FindRemote(repo, name, push, time.Minute)
	requireNoError(t, err)
	return remote
}

func dialAndReadTip(t *testing.T, remote *Remote, service Service) (*Session, git.ID, error) {
	session, err := remote.Dial(t.Context(), service)
	if err != nil {
		return nil, git.ID{}, err
	}
	t.Cleanup(session.Close)
	tip, err := session.ReadTip(mainRef)
	return session, tip, err
}

func readRemoteTip(t *testing.T, directory, name string) (git.ID, error) {
	_, tip, err := dialAndReadTip(t, openRemote(t, directory, name, false), UploadPack)
	return tip, err
}

// pushNewFile commits a file in dir and pushes it.
func pushNewFile(t *testing.T, directory, address, file string) error {
	requireNoError(t, os.WriteFile(filepath.Join(directory, file), []byte(file), 0o666))
	runGit(t, directory, "add", file)
	runGit(t, directory, "commit", "-qm", file)
	remote := openRemote(t, directory, address, true)
	head, err := remote.repo.ReadRef(mainRef)
	requireNoError(t, err)
	commit, err := remote.repo.ReadCommit(head)
	requireNoError(t, err)
	session, _, err := dialAndReadTip(t, remote, ReceivePack)
	if err != nil {
		return err
	}
	return session.Push(mainRef, commit.Parent(), []*git.Commit{commit})
}

// assertPushAndFetch pushes to an empty remote, fetches into another repository, and
// checks that a push from an outdated tip fails.
func assertPushAndFetch(t *testing.T, address string, settings ...string) {
	t.Helper()
	writer, reader := newRepo(t, settings...), newRepo(t, settings...)
	var haves []git.ID
	for _, file := range []string{"one", "two"} {
		requireNoError(t, pushNewFile(t, writer, address, file))
		remote := openRemote(t, reader, address, false)
		session, tip, err := dialAndReadTip(t, remote, UploadPack)
		requireNoError(t, err)
		_, err = session.Fetch(FetchRequest{Ref: mainRef, Tip: tip, Haves: haves})
		requireNoError(t, err)
		requireNoError(t, remote.repo.Objects.Flush())
		if actual := runGit(t, reader, "show", tip.String()+":"+file); actual != file {
			t.Fatalf("fetched %q", actual)
		}
		haves = append(haves, tip)
	}
	err := pushNewFile(t, reader, address, "stale")
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Declined {
		t.Fatalf("a push from the wrong tip gave %v", err)
	}
}

func TestPathAndFileURL(t *testing.T) {
	assertPushAndFetch(t, filepath.Join(newRoot(t), "bus.git"))
	assertPushAndFetch(t, "file://"+newRoot(t)+"/b%75s.git")
}

func TestFetchTipIsShallow(t *testing.T) {
	root, writer := newRoot(t), newRepo(t)
	path := filepath.Join(root, "bus.git")
	for _, file := range []string{"one", "two"} {
		requireNoError(t, pushNewFile(t, writer, path, file))
	}
	for i, address := range []string{path, startHTTPServer(t, loopback.NewGitHandler(root)).URL + "/bus.git"} {
		reader := newRepo(t)
		remote := openRemote(t, reader, address, false)
		session, start, err := dialAndReadTip(t, remote, UploadPack)
		requireNoError(t, err)
		_, err = session.Fetch(FetchRequest{Ref: mainRef, IsShallow: true})
		requireNoError(t, err)
		requireNoError(t, pushNewFile(t, writer, path, fmt.Sprint("later", i)))
		session, tip, err := dialAndReadTip(t, remote, UploadPack)
		requireNoError(t, err)
		_, err = session.Fetch(FetchRequest{Ref: mainRef, Haves: []git.ID{start}})
		requireNoError(t, err)
		requireNoError(t, remote.repo.Objects.Flush())
		runGit(t, reader, "update-ref", mainRef, tip.String())
		runGit(t, reader, "fsck", "--strict")
		if objects := runGit(t, reader, "cat-file", "--batch-all-objects", "--batch-check"); strings.Count(objects, " commit ") != 2 {
			t.Errorf("%s gave:\n%s", address, objects)
		}
		if first, err := remote.repo.ReadCommit(start); err != nil || len(first.Parents) > 0 {
			t.Errorf("%s: the history does not start at %v: %v", address, first, err)
		}
	}
}

func TestDaemon(t *testing.T) {
	daemon, err := loopback.StartInetd("git", "daemon", "--inetd", "--log-destination=none", "--export-all", "--enable=receive-pack", "--base-path="+newRoot(t))
	requireNoError(t, err)
	defer daemon.Close()
	assertPushAndFetch(t, "git://"+daemon.Address+"/bus.git")
	_, err = readRemoteTip(t, newRepo(t), "git://"+daemon.Address+"/other.git")
	assertErrorContains(t, err, "repository not exported")
}

func TestUnresponsivePeerTimesOut(t *testing.T) {
	silent, err := loopback.Listen(func(_ context.Context, conn *net.TCPConn) { _, _ = io.Copy(io.Discard, conn) })
	requireNoError(t, err)
	defer silent.Close()
	directory := newRepo(t)
	for _, scheme := range []string{"http", "https", "git"} {
		remote := openRemote(t, directory, scheme+"://"+silent.Address+"/bus.git", false)
		remote.timeout = 50 * time.Millisecond
		if _, _, err := dialAndReadTip(t, remote, UploadPack); !errors.Is(err, ErrTimeout) {
			t.Errorf("%s: actual %v", scheme, err)
		}
	}
}

func TestForbiddenAndUnknownProtocols(t *testing.T) {
	directory := newRepo(t, "protocol.file.allow", "never")
	for address, expected := range map[string]string{"./bus": "forbids the file transport", "ext::sh -c x": "remote helper", "s3://key:hunter2@bucket/bus": "s3://bucket/bus: the address requires a remote helper"} {
		_, err := readRemoteTip(t, directory, address)
		assertErrorContains(t, err, expected)
	}
}

func TestOnlyDroppedSSHConnectionIsRetried(t *testing.T) {
	const dropped = "kex_exchange_identification: Connection closed by remote host\r\nConnection closed by UNKNOWN port 65535\r\n"
	for substring, expected := range map[string]bool{dropped: true, "ada@jump: Permission denied (publickey).\r\n" + dropped: false, "": false} {
		if actual := isSSHConnectionDropped(substring); actual != expected {
			t.Errorf("%q: actual %t", substring, actual)
		}
	}
}
