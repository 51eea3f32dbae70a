package proxy

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"gitnova/internal/jsonutil"
	"gitnova/internal/textfile"
)

const maxConfigBytes = 64 << 10

// A Config is infinity-core's provider settings. Empty fields are unset.
type Config struct {
	Provider string `json:"provider"`
	// LocalModel names the model of infinity-core's stub provider. It has no effect.
	LocalModel     string  `json:"local_model"`
	OllamaURL      string  `json:"ollama_url"`
	OllamaModel    string  `json:"ollama_model"`
	ExternalURL    string  `json:"external_url"`
	ExternalAPIKey string  `json:"external_api_key"`
	ExternalModel  string  `json:"external_model"`
	TimeoutSeconds float64 `json:"timeout"`
}

// LoadConfig reads the file at path, unless path is empty, and fills the fields
// that it leaves unset from the environment.
func LoadConfig(path string) (config Config, err error) {
	if path != "" {
		if config, err = readConfigFile(path); err != nil {
			return config, fmt.Errorf("config %s: %w", path, err)
		}
	}
	config.Provider = cmp.Or(config.Provider, os.Getenv("NOVA_PROVIDER"), External)
	config.OllamaURL = cmp.Or(config.OllamaURL, os.Getenv("NOVA_OLLAMA_URL"), os.Getenv("NOVA_OLLAMA_BASE_URL"))
	config.OllamaModel = cmp.Or(config.OllamaModel, os.Getenv("INFINITY_OLLAMA_MODEL"), os.Getenv("NOVA_OLLAMA_MODEL"))
	config.ExternalURL = cmp.Or(config.ExternalURL, os.Getenv("NOVA_EXTERNAL_URL"))
	config.ExternalModel = cmp.Or(config.ExternalModel, os.Getenv("INFINITY_EXTERNAL_MODEL"), os.Getenv("NOVA_EXTERNAL_MODEL"))
	for _, variable := range []string{"NOVA_PROVIDER_TIMEOUT", "NOVA_OLLAMA_TIMEOUT"} {
		if text := os.Getenv(variable); text != "" && config.TimeoutSeconds == 0 {
			if config.TimeoutSeconds, err = strconv.ParseFloat(text, 64); err != nil || config.TimeoutSeconds <= 0 {
				return config, fmt.Errorf("invalid $%s %.40q: expected a positive number of seconds", variable, text)
			}
		}
	}
	return config, nil
}

func readConfigFile(path string) (config Config, err error) {
	text, err := textfile.ReadFile(path, maxConfigBytes)
	if err == nil {
		err = jsonutil.DecodeObject(text, &config, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return config, err
	}
	if config.TimeoutSeconds < 0 {
		return config, fmt.Errorf("timeout is %v; expected a positive number of seconds", config.TimeoutSeconds)
	}
	info, err := os.Stat(path)
	if err == nil && config.ExternalAPIKey != "" && runtime.GOOS != "windows" && info.Mode().Perm()&0o044 != 0 {
		err = fmt.Errorf("other users can read its external_api_key (mode %03o); chmod 600 it", info.Mode().Perm())
	}
	return config, err
}
