package main

import (
	"errors"
	"fmt"
	"os"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/signer"
)

func declareApprovals(f *cli.Flags) *approval.Store {
	store := &approval.Store{}
	f.StringVar(&store.Path, "approvals", "", "the approvals `file`, writable only by approvers; denials go to FILE.denials")
	f.StringVar(&store.StateDir, "state", ".runtime/ick-state", "the `directory` of pending requests and use counts")
	cli.BindEnvironment(f, "approvals", "NOVA_ICK_APPROVALS")
	cli.BindEnvironment(f, "state", "NOVA_ICK_STATE")
	cli.SecondsVar(f, &store.PendingTTL, "pending-ttl", approval.DefaultPendingTTL, "how long an undecided request stays pending [$NOVA_ICK_PENDING_TTL]")
	// Unlike cli.BindEnvironment, this ignores an invalid value and keeps the default.
	_ = f.Lookup("pending-ttl").Value.Set(os.Getenv("NOVA_ICK_PENDING_TTL"))
	return store
}

// gateFlags configure an in-process gate.
type gateFlags struct {
	policy    string
	files     logFlags
	approvals *approval.Store
}

func (g *gateFlags) declare(f *cli.Flags) {
	f.StringVar(&g.policy, "policy", "", policyUsage)
	g.files.declare(f)
	g.approvals = declareApprovals(f)
	cli.BindEnvironment(f, "policy", "NOVA_ICK_POLICY")
	bindLogEnvironment(f)
}

func bindLogEnvironment(f *cli.Flags) {
	cli.BindEnvironment(f, "log", "NOVA_ICK_LOG")
	cli.BindEnvironment(f, "anchor", "NOVA_ICK_ANCHOR")
}

func (g *gateFlags) open(c *cli.Call, longRunning bool) (*gate.Local, error) {
	policy, policyErr := readInput(c, "policy", g.policy, kernel.ParsePolicy)
	config, keyErr := g.files.loadConfig()
	if err := errors.Join(policyErr, keyErr); err != nil {
		return nil, err
	}
	config.LongRunning = longRunning
	local, err := gate.Open(c.Context, gate.Config{Policy: policy, Log: config, Approvals: *g.approvals})
	return local, g.files.addRecoveryHint(c, err)
}

// startPreview serves the text of pending requests, if g is an in-process gate with
// approvals. A failure only makes the text unavailable, so it does not stop the service.
func startPreview(c *cli.Call, token string, g gate.Gate) (stop func()) {
	local, isLocal := g.(*gate.Local)
	if !isLocal || local.Approvals == nil {
		return func() {}
	}
	stop, err := local.Texts.Start(c.Context, local.Approvals)
	if err != nil {
		emitAndFlush(c, event.New(token+" NOTE").Message("note", "operators cannot read the text of pending requests: "+err.Error()).Stderr())
		return func() {}
	}
	return stop
}

// gateClientFlags select an in-process gate or the signer's socket.
type gateClientFlags struct {
	gateFlags
	service string
}

func (a *gateClientFlags) declare(f *cli.Flags) {
	a.gateFlags.declare(f)
	f.StringVar(&a.service, "service", "", "the signer's `socket`, instead of a policy, log, key and approvals")
	cli.BindEnvironment(f, "service", "NOVA_ICK_SERVICE")
}

func (a *gateClientFlags) check(c *cli.Call) error {
	if a.service == "" {
		return c.RequireFlags("policy", "log")
	}
	var problems []error
	for _, flag := range []string{"policy", "log", "anchor", "sign-key", "approvals"} {
		if c.IsFlagSet(flag) {
			problems = append(problems, fmt.Errorf("--%s (or its variable) cannot be used with --service: configure it on the signer", flag))
		}
	}
	return errors.Join(problems...)
}

func (a *gateClientFlags) open(c *cli.Call, longRunning bool) (gate.Gate, error) {
	if a.service != "" {
		return &signer.Client{Socket: a.service}, nil
	}
	return a.gateFlags.open(c, longRunning)
}
