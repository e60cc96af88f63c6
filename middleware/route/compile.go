package route

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/state"
)

// add checks a route against the schema and puts it last.
func (r *router) add(given Route) (err error) {
	if (given.Chain == nil) == (len(given.Tools) == 0) {
		return errors.New("it needs either a Chain or Tools")
	}
	route := Route{Chain: given.Chain}
	if route.Domain, err = findDomain(r.schema, cmp.Or(given.Domain, Any)); err != nil {
		return err
	}
	if route.Intent, err = findIntent(r.schema, route.Domain, cmp.Or(given.Intent, Any)); err != nil {
		return err
	}
	// A chain keeps every later route from a request; tools keep only chains from it.
	if i := slices.IndexFunc(r.routes, func(earlier Route) bool {
		return (earlier.Chain != nil || route.Chain != nil) && r.matches(earlier, state.Label{Domain: route.Domain, Intent: route.Intent})
	}); i >= 0 {
		return fmt.Errorf("it is never reached, since route %d matches first", i+1)
	}
	r.routes = append(r.routes, route)
	for _, tool := range given.Tools {
		if err := r.addTool(route, tool); err != nil {
			return err
		}
	}
	return nil
}

func (r *router) addTool(route Route, tool tools.Tool) error {
	if tool == nil || tool.Name() == "" {
		return errors.New("a tool is nil or has no name")
	}
	if g, ok := tool.(*guard); ok && route.Domain != Any && route.Domain != g.Domain {
		return fmt.Errorf("the guard %q acts on %s, so it could never run here", tool.Name(), g.Domain)
	}
	// langchaingo's executor ignores the case of a name.
	i := slices.IndexFunc(r.tools, func(known *routedTool) bool { return strings.EqualFold(known.Name(), tool.Name()) })
	if i < 0 {
		i, r.tools = len(r.tools), append(r.tools, &routedTool{Tool: tool, router: r})
	} else if !reflect.DeepEqual(r.tools[i].Tool, tool) { // == panics on some tools
		return fmt.Errorf("two different tools are named %q", tool.Name())
	}
	r.tools[i].routes = append(r.tools[i].routes, route)
	return nil
}

// findDomain returns a domain's name as readings spell it.
func findDomain(schema *state.Schema, name string) (string, error) {
	if name == Any || name == state.Other {
		return name, nil
	}
	if domain, ok := schema.Domain(name); ok {
		return domain.Name, nil
	}
	var names []string
	for _, domain := range schema.Domains() {
		names = append(names, domain.Name)
	}
	return "", fmt.Errorf("the schema has no domain %q; it has %s", name, strings.Join(append(names, state.Other), ", "))
}

// findIntent returns an intent's name as readings spell it.
func findIntent(schema *state.Schema, domain, name string) (string, error) {
	if name == Any {
		return name, nil
	}
	if intent, ok := schema.Intent(domain, name); ok {
		return intent.Name, nil
	}
	known := slices.Clone(schema.Intents())
	for _, d := range schema.Domains() {
		if domain != Any && domain != d.Name {
			continue
		}
		if intent, ok := schema.Intent(d.Name, name); ok {
			return intent.Name, nil
		}
		known = append(known, d.Intents...)
	}
	var names []string
	for _, intent := range known {
		names = append(names, intent.Name)
	}
	slices.Sort(names)
	return "", fmt.Errorf("the schema has no intent %q here; it has %s", name, cmp.Or(strings.Join(slices.Compact(names), ", "), "none"))
}
