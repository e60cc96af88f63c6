package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"
)

// validate is shared because a validator caches the rules that it has parsed.
var validate = validator.New(validator.WithRequiredStructEnabled())

var (
	// A fold must be pure, so no rule may consult the file system or the network.
	impureRules = []string{"dir", "dirpath", "file", "filepath", "image", "mimetype"}
	// On a string these count characters, which a date's or time's author never means.
	lengthRules = []string{"min", "max", "gt", "gte", "lt", "lte", "len"}
)

// cleanRules checks validator rules against a type and returns them tidied.
// Validator panics on a bad rule only when it reaches it, so each is tried alone.
func cleanRules(rules string, kind Type) (string, error) {
	var kept []string
	for rule := range strings.SplitSeq(rules, ",") {
		// A stated value is always present, and these would misjudge 0 and false.
		if rule = strings.TrimSpace(rule); rule == "" || rule == "required" || rule == "omitempty" || rule == "omitzero" {
			continue
		}
		for option := range strings.SplitSeq(rule, "|") {
			if err := tryRule(option, kind); err != nil {
				return "", fmt.Errorf("rule %q: %w", option, err)
			}
		}
		kept = append(kept, rule)
	}
	return strings.Join(kept, ","), nil
}

func tryRule(rule string, kind Type) error {
	switch name, _, _ := strings.Cut(rule, "="); {
	case slices.Contains(impureRules, name), strings.HasSuffix(name, "_addr"):
		return errors.New("it depends on the machine that runs it")
	case strings.Contains(name, "field"), strings.HasPrefix(name, "required_"), strings.HasPrefix(name, "excluded_"):
		return errors.New("it compares fields, and a slot is checked alone")
	case (kind == Date || kind == Time) && slices.Contains(lengthRules, name):
		return fmt.Errorf("on a %s it would count characters", kind)
	}
	_, err := passes(Value{}.typed(kind), rule)
	return err
}

// passes applies validator rules. The error is for rules that cannot be applied.
func passes(value any, rules string) (ok bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it does not apply to this type: %v", cause)
		}
	}()
	return validate.Var(value, rules) == nil, nil
}
