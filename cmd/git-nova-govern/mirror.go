package main

import (
	"cmp"
	"errors"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/anchors"
)

func newAnchorMirrorVerb() *cli.Command {
	return &cli.Command{
		Name:    "mirror",
		Summary: "verify other operators' published anchors, and publish copies of them",
		Description: `Each peer's anchor is stored as peers/NAME.jsonl, and must extend the stored copy, so a
rollback or a fork of the peer's log is detected. Exits 1 if any peer fails that check
or a signature check, and otherwise 2 if any peer could not be mirrored.`,
		Examples: append(examplePublish[:4:4], "git init -q --bare mirror.git",
			`echo '{"peers":[{"name":"ada","repo":"anchors.git","trusted_keys":"signing.pub"}]}' >peers.json`,
			"git nova-govern anchor mirror --peers peers.json --repo mirror.git"),
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			peersPath := f.String("peers", "", "the JSON `file` that lists the peers")
			remote := declareRemoteBranch(f, "repo")
			cacheDir := f.String("cache", "", cacheUsage)
			return func(c *cli.Call) error {
				if err := errors.Join(c.RequireFlags("peers", "repo"), remote.Validate()); err != nil {
					return err
				}
				peers, err := anchors.LoadPeers(*peersPath)
				if err != nil {
					return err
				}
				return mirrorPeers(c, *remote, peers, *cacheDir)
			}
		},
	}
}

func mirrorPeers(c *cli.Call, remote anchors.Remote, peers []anchors.Peer, cacheDir string) error {
	var refusal, failure error
	ctx := cli.NewSignalContext(c.Context)
	for _, peer := range peers {
		result, err := remote.Mirror(ctx, peer, cacheDir)
		switch _, isIntegrityError := errors.AsType[*anchors.IntegrityError](err); {
		case err == nil:
			emitAndFlush(c, event.New("PEER OK").Str("name", peer.Name).Int("records", result.Records).Int("new", result.Added).Str("head", result.Head))
		case isIntegrityError:
			refusal = cli.ErrCheckFailed
			emitAndFlush(c, event.New("PEER REFUSED").Str("name", peer.Name).Message("reason", err.Error()))
		default:
			failure = cli.ErrCouldNotRun
			emitAndFlush(c, event.New("PEER FAIL").Str("name", peer.Name).Message("reason", err.Error()))
		}
	}
	return cmp.Or(refusal, failure)
}
