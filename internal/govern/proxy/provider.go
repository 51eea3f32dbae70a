package proxy

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gitnova/internal/textfile"
)

// External is the provider whose URL and model the user supplies.
const External = "external"

const maxKeyFileBytes = 8 << 10

// A Provider is the default URL and model of an upstream, and the source of its API key.
type Provider struct {
	Name, URL, Model string
	key, keyVariable string
}

var providers = map[string]Provider{
	External:     {keyVariable: "NOVA_EXTERNAL_API_KEY"},
	"groq":       {URL: "https://api.groq.com/openai/v1", Model: "openai/gpt-oss-120b", keyVariable: "GROQ_API_KEY"},
	"nvidia":     {URL: "https://integrate.api.nvidia.com/v1", Model: "nvidia/nemotron-3-super-120b-a12b", keyVariable: "NVIDIA_API_KEY"},
	"openrouter": {URL: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY"},
	"ollama":     {URL: "http://127.0.0.1:11434/v1", Model: "qwen2.5-coder:3b"},
}

// FormatProviderNames returns the supported names, separated by commas.
func FormatProviderNames() string { return strings.Join(slices.Sorted(maps.Keys(providers)), ", ") }

// LookupProvider returns the named provider with config applied.
func (config Config) LookupProvider(name string) (Provider, error) {
	provider, found := providers[strings.ToLower(name)]
	if !found {
		return Provider{}, fmt.Errorf("PROVIDER_UNSUPPORTED: unknown provider %.40q; expected one of %s", name, FormatProviderNames())
	}
	provider.Name = strings.ToLower(name)
	provider.Model = cmp.Or(os.Getenv("INFINITY_"+strings.ToUpper(name)+"_MODEL"), provider.Model)
	// Each provider has its own URL setting, so that its key cannot be sent to another host.
	switch provider.Name {
	case External:
		provider.URL, provider.Model, provider.key = config.ExternalURL, config.ExternalModel, config.ExternalAPIKey
	case "ollama":
		provider.URL = strings.TrimSuffix(strings.TrimRight(cmp.Or(config.OllamaURL, provider.URL), "/"), "/v1") + "/v1"
		provider.Model = cmp.Or(config.OllamaModel, provider.Model)
	}
	return provider, nil
}

// ReadKey reads the provider's API key from keyPath or, if that is empty, from
// the config file or the provider's variable. A hosted provider requires a key.
func (p Provider) ReadKey(keyPath string) (string, error) {
	if keyPath == "" && p.key != "" {
		return p.key, nil
	}
	key, err := ReadSecret(keyPath, p.keyVariable)
	if err == nil && key == "" && p.Name != External && p.keyVariable != "" {
		return "", fmt.Errorf("provider %s requires an API key in $%s or --upstream-key-file", p.Name, p.keyVariable)
	}
	return key, err
}

// ReadSecret reads a key from the file at path or, if path is empty, from an
// environment variable. Keys are never arguments, which other users can see.
func ReadSecret(path, variable string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	text, err := textfile.ReadFile(path, maxKeyFileBytes)
	if err != nil {
		return "", err
	}
	fields := strings.Fields(string(text))
	if len(fields) != 1 {
		return "", fmt.Errorf("%s must contain exactly one key", path)
	}
	return fields[0], nil
}
