package proxy

import "testing"

func TestExternalVariablesDoNotRedirectOtherProviders(t *testing.T) {
	t.Setenv("NOVA_EXTERNAL_URL", "http://other.example/v1")
	t.Setenv("NOVA_EXTERNAL_API_KEY", "external-key")
	t.Setenv("GROQ_API_KEY", "groq-key")
	for name, expected := range map[string]struct{ url, key string }{
		"external": {"http://other.example/v1", "external-key"},
		"Groq":     {"https://api.groq.com/openai/v1", "groq-key"},
		"ollama":   {"http://127.0.0.1:11434/v1", ""},
	} {
		config, err := LoadConfig("")
		if err != nil {
			t.Fatal(err)
		}
		provider, err := config.LookupProvider(name)
		if err != nil {
			t.Fatal(err)
		}
		if key, err := provider.ReadKey(""); err != nil || provider.URL != expected.url || key != expected.key {
			t.Errorf("%s: URL %s, key %q, error %v; expected %+v", name, provider.URL, key, err, expected)
		}
	}
}
