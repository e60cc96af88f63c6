// Package route gives each message the chain or the tools for what it asks, and
// guards the tools that act.
//
// [New] returns a plugin for middleware.Tracker.Wrap. It matches the domain and
// intent of the message that addressed the bot, so an agent is shown, and can
// run, only the tools that the message calls for.
//
// [NewGuard] makes a tool of a function that books or pays. Whatever a model
// decides, the function runs only on what the group has settled, and only once.
package route
