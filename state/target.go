package state

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// goalFor returns the ID of the goal that a change or label means, which may be
// one that does not exist yet.
func (c *checker) goalFor(id, domain string, at time.Time) string {
	found := c.chosen[domain]
	if id != "" {
		found = c.goalNamed(id, domain)
	} else if found == "" {
		if g := c.latest(func(g *goal) bool { return g.Domain == domain && !g.Dropped && !g.idle(at) }); g != nil {
			found = g.ID
		} else {
			found = c.newGoal()
		}
	}
	c.chosen[domain] = cmp.Or(c.chosen[domain], found)
	return found
}

// goalNamed resolves an ID from an extractor. An ID that it made up for a new
// goal keeps meaning that goal for the rest of the batch, whichever ID the goal
// really gets.
func (c *checker) goalNamed(id, domain string) string {
	alias := Label{Domain: domain, Goal: id}
	if known, ok := c.aliases[alias]; ok {
		return known
	}
	g := c.find(id)
	switch taken := slices.Contains(slices.Collect(maps.Values(c.aliases)), id); {
	case g != nil && g.Domain == domain && !taken:
		return id
	case g != nil && g.Domain != domain && goalNumber(id) <= c.before:
		// An old goal of another domain: a slip, not a wish for a further goal.
		if meant := c.latest(func(g *goal) bool { return g.Domain == domain && !g.Dropped }); meant != nil {
			return meant.ID
		}
	}
	c.aliases[alias] = c.newGoal()
	return c.aliases[alias]
}

// existing returns the ID of a goal that is already there, or "".
func (c *checker) existing(id, domain string) string {
	if id = cmp.Or(c.aliases[Label{Domain: domain, Goal: id}], id, c.chosen[domain]); id == "" {
		g := cmp.Or(
			c.latest(func(g *goal) bool { return g.Domain == domain && (!g.Dropped || g.acted()) }),
			c.latest(func(g *goal) bool { return g.Domain == domain }),
			&goal{},
		)
		id = g.ID
	}
	if g := c.find(id); g == nil || g.Domain != domain {
		return ""
	}
	c.chosen[domain] = cmp.Or(c.chosen[domain], id)
	return id
}

// goalDiscussed returns the goal behind a label that names none. Mere talk opens
// a domain's first goal, so that the bot can ask for what is missing, but no
// later one: "shame about the hotel" is no new plan.
func (c *checker) goalDiscussed(name string, at time.Time) string {
	if domain, _ := c.schema.Domain(name); len(domain.Slots) == 0 {
		return ""
	}
	if id := cmp.Or(c.chosen[name], c.existing("", name)); id != "" {
		return id
	}
	return c.goalFor("", name, at)
}

func (c *checker) newGoal() string {
	id := c.nextGoal()
	c.sum.Opened++
	return id
}
