// Package provider turns the model flags that the commands share into a
// langchaingo model.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/parley-dst/parley/internal/llm"
)

// ErrNoModel is returned by Open when no model was named.
var ErrNoModel = errors.New("no model given: pass --model PROVIDER:NAME, where PROVIDER is openai, anthropic or ollama")

// Flags holds the settings of every command that calls a model.
type Flags struct {
	Model    string        // PROVIDER:NAME; empty means no model
	BaseURL  string        // empty means the provider's own server
	Parallel int           // calls in flight at most
	Timeout  time.Duration // deadline of each call, counted from when it is sent
}

// Register adds --model, --base-url, --parallel and --timeout to a flag set.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.StringVar(&f.Model, "model", "", "model as `PROVIDER:NAME`; the provider is openai, anthropic or ollama")
	set.StringVar(&f.BaseURL, "base-url", "", "`URL` of the model's server, such as http://localhost:8000/v1")
	set.IntVar(&f.Parallel, "parallel", 4, "model calls in flight at most")
	set.DurationVar(&f.Timeout, "timeout", 2*time.Minute, "deadline of each model call")
}

// Validate reports flags that are out of range or make no sense together.
// It accepts an empty Model, for commands that can work without one.
func (f *Flags) Validate() error {
	switch {
	case f.Parallel < 1:
		return fmt.Errorf("--parallel must be at least 1, not %d", f.Parallel)
	case f.Timeout <= 0:
		return fmt.Errorf("--timeout must be above zero, not %s", f.Timeout)
	case f.BaseURL == "":
		return nil
	case f.Model == "":
		return errors.New("--base-url needs --model PROVIDER:NAME")
	}
	if u, err := url.Parse(f.BaseURL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("--base-url %q is not an http:// or https:// URL", f.BaseURL)
	}
	return nil
}

// Open returns the model that the flags name, without contacting it. The model
// is safe for concurrent use and itself keeps to Parallel and Timeout.
func (f *Flags) Open() (llms.Model, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	if f.Model == "" {
		return nil, ErrNoModel
	}
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	limits := &bounded{model: client, slots: make(chan struct{}, f.Parallel), timeout: f.Timeout}
	return llm.Decorate(client, limits.generate), nil
}

func (f *Flags) client() (llms.Model, error) {
	provider, name, _ := strings.Cut(f.Model, ":")
	if name == "" {
		return nil, fmt.Errorf("--model %q must be PROVIDER:NAME, such as openai:gpt-4o-mini", f.Model)
	}
	switch strings.ToLower(provider) {
	case "openai":
		return f.openAI(name)
	case "anthropic":
		return f.anthropic(name)
	case "ollama":
		return f.ollama(name)
	}
	return nil, fmt.Errorf("--model %q: unknown provider %q; use openai, anthropic or ollama", f.Model, provider)
}

func (f *Flags) openAI(name string) (llms.Model, error) {
	key, err := f.key("OPENAI_API_KEY")
	if err != nil {
		return nil, err
	}
	options := []openai.Option{openai.WithModel(name), openai.WithToken(key)}
	if f.BaseURL != "" {
		options = append(options, openai.WithBaseURL(f.server()))
	}
	return openai.New(options...)
}

func (f *Flags) anthropic(name string) (llms.Model, error) {
	key, err := f.key("ANTHROPIC_API_KEY")
	if err != nil {
		return nil, err
	}
	options := []anthropic.Option{anthropic.WithModel(name), anthropic.WithToken(key)}
	if f.BaseURL != "" {
		options = append(options, anthropic.WithBaseURL(f.server()))
	}
	return anthropic.New(options...)
}

func (f *Flags) ollama(name string) (llms.Model, error) {
	options := []ollama.Option{ollama.WithModel(name)}
	if f.BaseURL != "" {
		options = append(options, ollama.WithServerURL(f.server()))
	}
	return ollama.New(options...)
}

func (f *Flags) server() string { return strings.TrimRight(f.BaseURL, "/") }

// key reads an API key from the environment. A server of the user's own may
// need none, but the clients refuse an empty key, so it gets a stand-in.
func (f *Flags) key(variable string) (string, error) {
	key := strings.TrimSpace(os.Getenv(variable))
	if key == "" && f.BaseURL == "" {
		return "", fmt.Errorf("--model %s needs a key in %s, or --base-url for a server that needs none", f.Model, variable)
	}
	return cmp.Or(key, "none"), nil
}
