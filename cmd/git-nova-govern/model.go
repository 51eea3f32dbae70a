package main

import (
	"errors"
	"strconv"
	"time"

	"gitnova/internal/cli"
	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/proxy"
)

// governorFlags configure an upstream and its gate.
type governorFlags struct {
	gateClient                        gateClientFlags
	provider, address, model, keyFile string
	configPath                        string
	timeout                           time.Duration
}

func (g *governorFlags) declare(f *cli.Flags) {
	g.gateClient.declare(f)
	f.StringVar(&g.provider, "provider", proxy.External, "the provider's `name`: "+proxy.FormatProviderNames()+" [$NOVA_PROVIDER]")
	f.StringVar(&g.configPath, "config", "", "a JSON `file` of provider settings; flags override it, and it overrides variables")
	cli.BindEnvironment(f, "config", "NOVA_CONFIG")
	f.StringVar(&g.address, "upstream", "", "the `URL` of an OpenAI-compatible API, ending in /v1 [$NOVA_EXTERNAL_URL]")
	f.StringVar(&g.model, "model", "", "the `name` of the model for all calls [$NOVA_EXTERNAL_MODEL, or $INFINITY_<PROVIDER>_MODEL]")
	f.StringVar(&g.keyFile, "upstream-key-file", "", "a `file` with the upstream's API key [else $NOVA_EXTERNAL_API_KEY, or $<PROVIDER>_API_KEY]")
	cli.SecondsVar(f, &g.timeout, "timeout", 10*time.Minute, "the longest time without data from the upstream [$NOVA_PROVIDER_TIMEOUT]")
}

func (g *governorFlags) newUpstream(c *cli.Call) (*proxy.Upstream, error) {
	config, err := proxy.LoadConfig(g.configPath)
	if err != nil {
		return nil, err
	}
	if !c.IsFlagSet("provider") {
		g.provider = config.Provider
	}
	if config.TimeoutSeconds != 0 {
		if err := c.SetDefault("timeout", strconv.FormatFloat(config.TimeoutSeconds, 'f', -1, 64)); err != nil {
			return nil, err
		}
	}
	provider, err := config.LookupProvider(g.provider)
	if err != nil {
		return nil, err
	}
	key, keyErr := provider.ReadKey(g.keyFile)
	err = errors.Join(c.SetDefault("upstream", provider.URL), c.SetDefault("model", provider.Model), c.RequireFlags("upstream", "model"), keyErr)
	if err != nil {
		return nil, err
	}
	return proxy.NewUpstream(provider.Name, g.address, g.model, key, g.timeout)
}

func (g *governorFlags) open(c *cli.Call, actor string, longRunning bool) (governor proxy.Governor, err error) {
	governor = proxy.Governor{Actor: actor, FormatApproveCommand: func(hash string, location *approval.Location) string {
		if location == nil {
			return c.FormatCommand("approve", hash)
		}
		return c.FormatCommand("approve", hash, "--approvals", location.ApprovalsPath, "--state", location.StateDir)
	}}
	governor.Upstream, err = g.newUpstream(c)
	if err := errors.Join(g.gateClient.check(c), err); err != nil {
		return governor, err
	}
	governor.Gate, err = g.gateClient.open(c, longRunning)
	return governor, err
}
