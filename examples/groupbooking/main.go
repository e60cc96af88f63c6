// Groupbooking follows friends who plan a dinner, and books their table once they agree.
//
//	go run ./examples/groupbooking                 # play a short chat; needs no key
//	go run ./examples/groupbooking --interactive   # type your own
//	go run ./examples/groupbooking --model openai:gpt-4o-mini
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/internal/provider"
	"github.com/parley-dst/parley/internal/table"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

const demo = `Ana: Dinner on Friday? Bangkok Garden at 7pm, table for 3
Ben: Friday is good, but not Bangkok Garden
Cara: Friday works, but I can't do before 8pm
Ana: @bot book the table
Ana: OK, how about Luigi's at 8pm?
Ben: Sounds good
Cara: Luigi's at 8pm works for me
Ana: @bot book the table
Ben: @bot please book it
`

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "groupbooking:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	var flags provider.Flags
	set := pflag.NewFlagSet("groupbooking", pflag.ContinueOnError)
	flags.Register(set)
	interactive := set.BoolP("interactive", "i", false, "type your own lines, as Name: text")
	if err := errors.Join(set.Parse(args), flags.Validate()); err != nil {
		return err
	}
	if set.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: a chat is read from standard input, with --interactive", set.Arg(0))
	}

	var model llms.Model = standIn{}
	var extractor middleware.Extractor = offline.New()
	if flags.Model == "" {
		fmt.Fprintln(out, "No --model: rules read the chat, and a stand-in words the replies from the state.")
	} else {
		var err error
		if model, err = flags.Open(); err != nil {
			return err
		}
		extractor = llmextract.New(model)
	}
	bot, err := newBot(extractor, model, middleware.Config{Timeout: flags.Timeout})
	if err != nil {
		return err
	}
	defer bot.Tracker().Close(ctx)

	chat := &console{bot: bot, out: out, echo: !*interactive}
	if *interactive {
		fmt.Fprintln(out, `Type lines such as "Ana: Luigi's on Friday?". Write @bot for an answer. Ctrl-D ends.`)
	} else {
		in = strings.NewReader(demo)
	}
	fmt.Fprintln(out)
	return chat.play(ctx, in)
}

// console is a chat room in the terminal.
type console struct {
	bot   *middleware.Bot
	out   io.Writer
	echo  bool
	shown string
}

func (c *console) play(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		if c.echo {
			fmt.Fprintln(c.out, lines.Text())
		}
		name, text, ok := strings.Cut(lines.Text(), ":")
		if name = strings.TrimSpace(name); !ok || name == "" {
			fmt.Fprintln(c.out, "Write each line as Name: text")
			continue
		}
		message := state.Message{Room: "friends", Speaker: strings.ToLower(name), Name: name, Text: strings.TrimSpace(text)}
		if err := c.send(ctx, message); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line may hold at most 64 KiB")
	}
	return lines.Err()
}

// send has the bot answer a message that addresses it, and only listen to any other.
func (c *console) send(ctx context.Context, message state.Message) error {
	if strings.Contains(strings.ToLower(message.Text), "@bot") {
		reply, err := c.bot.Answer(ctx, message)
		if err != nil {
			return err
		}
		fmt.Fprintln(c.out, "Bot:", plain.Line(reply.Text, state.MaxText))
	} else if err := c.bot.Tracker().Observe(ctx, message); err != nil {
		return err
	}
	return c.showChanges(ctx, message.Room)
}

// showChanges reads after every line, so that the state can be seen to move.
// A real bot would leave chatter unread until it is asked something.
func (c *console) showChanges(ctx context.Context, room string) error {
	snap, err := c.bot.Tracker().Sync(ctx, room)
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := table.Write(&text, state.Snapshot{Room: room, Goals: snap.Goals}); err != nil {
		return err
	}
	_, goals, _ := strings.Cut(strings.TrimSpace(text.String()), "\n\n") // without the room's heading
	if len(snap.Goals) > 0 && goals != c.shown {
		c.shown = goals
		_, err = fmt.Fprintf(c.out, "\n    %s\n\n", strings.ReplaceAll(goals, "\n", "\n    "))
	}
	return err
}
