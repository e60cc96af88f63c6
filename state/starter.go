package state

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed starters/*.yaml
var starters embed.FS

// Starters lists the names of the ready-made schemas.
func Starters() []string {
	files, _ := starters.ReadDir("starters") // embedded, so it is there
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// Starter returns a ready-made schema: "outing" (restaurant, hotel, taxi),
// "meeting", or "open-domain" (the 4 intents and 49 domains of S3-DST).
func Starter(name string) (*Schema, error) {
	source, err := StarterSource(name)
	if err != nil {
		return nil, err
	}
	return parseSchema(name, source)
}

// StarterSource returns a ready-made schema as YAML, to copy and adapt.
func StarterSource(name string) ([]byte, error) {
	source, err := starters.ReadFile("starters/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("no starter schema is named %q; there are %s", name, strings.Join(Starters(), ", "))
	}
	return source, nil
}
