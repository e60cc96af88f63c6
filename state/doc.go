// Package state is Parley's domain: what a group wants and what it has decided.
// It calls no model and no store.
//
// A [Schema] names the domains, intents and slots to track. An extractor
// proposes a [Reading] for each [Message]. A [Fold] checks the readings and adds
// them up to a [Snapshot], in which each [Goal] holds every speaker's [Stance]
// on each slot, and the group's value under the slot's [Merge] rule. [Decode]
// turns a goal into a struct of your own.
//
// Most programs load a schema and read snapshots, and leave the folding to
// package middleware.
package state
