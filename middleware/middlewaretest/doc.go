// Package middlewaretest tests a bot with no network and no key.
//
// A [Chat] plays a conversation through a real tracker. Each line carries its
// [Meaning], which a scripted [Extractor] proposes in place of a model, so it
// passes the same checks and the same fold. A [Chain] records what reached it
// and can stand in for an agent. A [Model] answers from a script, and [Record]
// and [Replay] keep a real model's replies in a file.
//
// To test one tool alone, give it middleware.WithState(ctx, chat.State()).
package middlewaretest
