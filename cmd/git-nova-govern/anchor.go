package main

import (
	"errors"
	"time"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/git/receive"
	"gitnova/internal/govern/anchors"
)

var examplePublish = []string{
	exampleKeygen, exampleEvaluate, "git init -q --bare anchors.git",
	"git nova-govern anchor publish --anchor anchor.jsonl --log receipts.jsonl --repo anchors.git",
	"git nova-govern anchor verify --log receipts.jsonl --repo anchors.git",
}

func newAnchorVerb() *cli.Command {
	return &cli.Command{
		Name:    "anchor",
		Summary: "publish the anchor to a git repository, and check a log against it",
		Description: `Anyone who can edit the log and its anchor can roll both back. To detect that, publish
the anchor to a repository that the log's writer cannot push to.`,
		Examples: examplePublish,
		Verbs:    cli.RejectEmptyFlags(nil, newAnchorPublishVerb(), newAnchorVerifyVerb(), newAnchorWatchVerb(), newAnchorMirrorVerb(), newAnchorBeginVerb(), newAnchorPreReceiveVerb()),
	}
}

// declareRemote declares the flags of an anchor repository. repoFlag is the name of its URL flag.
func declareRemote(f *cli.Flags, repoFlag string) *anchors.Remote {
	r := declareRemoteBranch(f, repoFlag)
	f.StringVar(&r.Name, "name", anchors.DefaultName, "the anchor's `path` on that branch")
	return r
}

func declareRemoteBranch(f *cli.Flags, repoFlag string) *anchors.Remote {
	r := &anchors.Remote{Name: anchors.DefaultName}
	f.StringVar(&r.URL, repoFlag, "", "the anchor repository, a git `URL` or path")
	cli.BindEnvironment(f, repoFlag, "NOVA_ANCHOR_REPO")
	f.StringVar(&r.Branch, "branch", anchors.DefaultBranch, "the `branch` that holds the anchor")
	cli.SecondsVar(f, &r.Timeout, "timeout", 2*time.Minute, "the timeout of a connection to the repository")
	return r
}

const cacheUsage = "the `directory` that caches the published branch (default: in the user's cache directory)"

// publisherFlags are the flags of publish and watch.
type publisherFlags struct {
	remote               *anchors.Remote
	files                logFlags
	trusted              trustFlags
	cacheDir, statusPath string
}

func (p *publisherFlags) declare(f *cli.Flags) {
	p.files.declareFiles(f)
	p.remote = declareRemote(f, "repo")
	p.trusted.declare(f)
	f.StringVar(&p.cacheDir, "cache", "", cacheUsage)
	f.StringVar(&p.statusPath, "status-file", "", "the `file` in which to record each attempt")
}

func (p *publisherFlags) open(c *cli.Call) (*anchors.Publisher, error) {
	_, trustErr := p.trusted.load()
	if err := errors.Join(c.RequireFlags("anchor", "repo"), requireLogFlag(c, "trusted-keys"), p.remote.Validate(), trustErr); err != nil {
		return nil, err
	}
	publisher := &anchors.Publisher{
		Remote: *p.remote, AnchorPath: p.files.anchor, LogPath: p.files.log, LoadTrust: p.trusted.load,
		CacheDir: p.cacheDir, StatusPath: p.statusPath,
		OnPublished: func(result anchors.PublishResult) {
			emitAndFlush(c, event.New("PUBLISH OK").Int("records", result.Records).Int("new", result.Added).Str("head", result.Head))
		},
	}
	return publisher, publisher.LoadStatus()
}

func newAnchorPublishVerb() *cli.Command {
	return &cli.Command{
		Name:    "publish",
		Summary: "push the anchor's new records, in one commit",
		Description: `It never force-pushes. Exits 1 if the anchor does not extend the published one, the log
given with --log fails verification, or there is nothing to publish.
Exits 2 on a failure that may be temporary, such as a network error.`,
		Examples: examplePublish[:4],
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var flags publisherFlags
			flags.declare(f)
			return func(c *cli.Call) error {
				publisher, err := flags.open(c)
				if err != nil {
					return err
				}
				err = publisher.PublishOnce(cli.NewSignalContext(c.Context))
				if anchors.IsRejection(err) {
					return emitRefusal(c, "PUBLISH", err)
				}
				return err
			}
		},
	}
}

func newAnchorWatchVerb() *cli.Command {
	return &cli.Command{
		Name:    "watch",
		Summary: "publish periodically until SIGINT or SIGTERM",
		Description: `It retries after any failure, and doubles the delay after each consecutive one. The
status file records each attempt. Run it under an account other than the log's writer.`,
		Examples: append(examplePublish[:3:3],
			"git nova-govern anchor watch --anchor anchor.jsonl --repo anchors.git --status-file status.json --interval 300 &", exampleStop),
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var flags publisherFlags
			var interval, maxBackoff time.Duration
			flags.declare(f)
			cli.SecondsVar(f, &interval, "interval", 5*time.Minute, "the delay after a success")
			cli.SecondsVar(f, &maxBackoff, "max-backoff", 30*time.Minute, "the maximum delay after a failure, unless the interval is longer")
			return func(c *cli.Call) error {
				publisher, err := flags.open(c)
				if err != nil {
					return err
				}
				publisher.Watch(cli.NewSignalContext(c.Context), interval, maxBackoff, func(failure anchors.Failure) { emitAndFlush(c, newFailureEvent(failure)) })
				c.Out.Emit(event.New("WATCH STOPPED"))
				return nil
			}
		},
	}
}

func newFailureEvent(failure anchors.Failure) *event.Event {
	token := "PUBLISH FAIL"
	if anchors.IsRejection(failure.Err) {
		token = "PUBLISH REFUSED"
	}
	return event.New(token).Int("failures", failure.ConsecutiveCount).Duration("retry", failure.RetryDelay).Message("reason", failure.Err.Error())
}

func newAnchorVerifyVerb() *cli.Command {
	return &cli.Command{
		Name:        "verify",
		Summary:     "check a log against the published anchor alone",
		Description: "This is verify-log with the repository's copy of the anchor. It exits 1 if\nnothing is published.",
		Examples:    examplePublish,
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			log := f.String("log", "", logUsage)
			remote := declareRemote(f, "repo")
			var trusted trustFlags
			trusted.declare(f)
			return func(c *cli.Call) error {
				trust, err := trusted.load()
				if err := errors.Join(c.RequireFlags("log", "repo"), remote.Validate(), err); err != nil {
					return err
				}
				snapshot, err := remote.OpenSnapshot(c.Context, *log)
				if anchors.IsRejection(err) {
					return emitRefusal(c, "VERIFY", err)
				} else if err != nil {
					return err
				}
				defer snapshot.Close()
				return verifySnapshot(c, snapshot, trust)
			}
		},
	}
}

func newAnchorPreReceiveVerb() *cli.Command {
	return &cli.Command{
		Name:    "pre-receive",
		Summary: "the server hook that keeps an anchor repository append-only",
		Description: `It rejects a push that deletes or rewrites the branch nova.guard.branch, changes a
published line, or appends an invalid record to an anchor file.
"git nova-kit init --profile remote --guard anchor" installs it.`,
		Examples: []string{
			"git init -q --bare anchors.git && cd anchors.git",
			"git config nova.guard.kind anchor && git config nova.guard.branch anchors",
			"git nova-govern anchor pre-receive </dev/null",
		},
		ExitZeroIsPermission: true,
		Setup: func(*cli.Flags) func(*cli.Call) error {
			return func(c *cli.Call) error {
				push, err := receive.Open(".", "anchor", c.Stdin)
				if err != nil {
					return err
				}
				defer push.Repo.Close()
				violations, err := anchors.Guard(push)
				for _, o := range violations {
					c.Out.Emit(event.New("GUARD REFUSED").Str("ref", o.Ref).Message("reason", o.Reason))
				}
				if len(violations) > 0 {
					return cli.ErrCheckFailed
				}
				return err
			}
		},
	}
}
