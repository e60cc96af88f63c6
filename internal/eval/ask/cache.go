package ask

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tmc/langchaingo/llms"
	"golang.org/x/sync/singleflight"

	"github.com/parley-dst/parley/internal/llm"
)

// kept is a reply on disk.
type kept struct {
	Text string `json:"text"`
	Stop string `json:"stop,omitempty"`
}

// Cached keeps the model's replies in dir, a file each, and answers a repeated
// request from there. The name tells this model's replies from those of others.
// Failures are not kept. Several processes may share dir; empty means a folder
// in the user's cache.
func Cached(model llms.Model, dir, name string) (llms.Model, error) {
	if dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("reply cache: %w: pass --cache DIR or --no-cache", err)
		}
		dir = filepath.Join(home, "parley", "replies")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("reply cache: %w", err)
	}
	// Equal requests in flight share a reply, or a rerun could differ from the run.
	var flights singleflight.Group
	return llm.Decorate(model, func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
		path := filepath.Join(dir, fingerprint(name, messages)+".json")
		shared, err, _ := flights.Do(path, func() (any, error) {
			if reply, ok := load(path); ok {
				return reply, nil
			}
			response, err := generate(ctx, model, messages, options)
			if err != nil {
				return nil, err
			}
			reply := kept{Text: llm.ReplyText(response), Stop: response.Choices[0].StopReason}
			return reply, save(path, reply)
		})
		if err != nil {
			return nil, err
		}
		reply := shared.(kept)
		return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: reply.Text, StopReason: reply.Stop}}}, nil
	}), nil
}

func fingerprint(name string, messages []llms.MessageContent) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", name)
	for _, message := range messages {
		fmt.Fprintf(hash, "%q%q", message.Role, llm.MessageText(message))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// load takes a damaged file for a missing one, so its request is made again.
func load(path string) (reply kept, ok bool) {
	data, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(data, &reply) == nil && reply.Text != ""
	return reply, ok
}

func save(path string, reply kept) error {
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return fmt.Errorf("reply cache: %w", err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(reply), file.Close()); err != nil {
		return fmt.Errorf("reply cache: %w", err)
	}
	return os.Rename(file.Name(), path)
}
