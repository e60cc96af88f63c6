// Package middleware tracks group chats, and wraps a langchaingo chain so that
// it replies with the state at hand.
//
// Every message goes one way: it is stored; an [Extractor] proposes readings for
// the unread messages; the readings are checked and folded into the room's
// state; plugins see the turn; the inner chain replies; the reply is stored.
//
//	tracker, err := middleware.New(schema, llmextract.New(model), middleware.Config{})
//	bot := tracker.Wrap(chain)
//
//	err = tracker.Observe(ctx, chatter)
//	reply, err := chains.Run(middleware.WithMessage(ctx, mention), bot, mention.Text)
//
// Within a room order holds, and rooms run in parallel. If extraction fails, the
// bot still replies, the state says that it is stale, and the unread messages
// are read next time.
package middleware
