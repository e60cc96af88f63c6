package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

var dateOrders = []string{string(transcript.DMY), string(transcript.MDY), string(transcript.YMD)}

// chatFlags supply what a chat's file may leave out.
type chatFlags struct{ room, zone, dateOrder, date string }

func (f *chatFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.room, "room", "", "`NAME` for the chat's one room (default: as the chat says, or the file's name)")
	flags.StringVar(&f.zone, "tz", "", "time `ZONE` of the chat, such as Europe/Berlin (default: each message's own)")
	flags.StringVar(&f.dateOrder, "date-order", "", "`ORDER` of a WhatsApp export's dates, if they leave it open: "+strings.Join(dateOrders, ", "))
	flags.StringVar(&f.date, "date", "", "`DAY` of a chat without times, such as 2027-03-04 (default: when the file was saved)")
	complete(cmd, "date-order", cobra.ShellCompDirectiveNoFileComp, dateOrders...)
}

func (f *chatFlags) options() (options transcript.Options, err error) {
	options.Room, options.DateOrder = f.room, transcript.DateOrder(f.dateOrder)
	if f.dateOrder != "" && !slices.Contains(dateOrders, strings.ToLower(f.dateOrder)) {
		return options, fmt.Errorf("--date-order %q is not one of %s", f.dateOrder, strings.Join(dateOrders, ", "))
	}
	zone := time.Local
	if f.zone != "" {
		if zone, err = time.LoadLocation(f.zone); err != nil {
			return options, fmt.Errorf("--tz %q is not a time zone; write it like Europe/Berlin, America/New_York or UTC", f.zone)
		}
		options.Location = zone
	}
	if f.date != "" {
		if options.Sent, err = time.ParseInLocation(time.DateTime, f.date+" 12:00:00", zone); err != nil {
			return options, fmt.Errorf("--date %q is not a day written like 2027-03-04", f.date)
		}
	}
	return options, nil
}

// chat is a file's events, room by room in order of appearance.
type chat struct {
	name  string
	rooms [][]transcript.Event
}

// read reads the whole chat first, so that a bad line stops the run before anything is stored or paid for.
func (f *chatFlags) read(cmd *cobra.Command, path string) (chat, error) {
	options, err := f.options()
	if err != nil {
		return chat{}, err
	}
	input, name := cmd.InOrStdin(), "stdin"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return chat{}, err
		}
		defer file.Close()
		input, name = file, path
	}
	if options.Sent.IsZero() {
		options.Sent = savedAt(input)
	}

	// Nothing can cancel a read from a terminal or a pipe, so it runs beside the wait for Ctrl-C.
	var content transcript.Chat
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = transcript.Read(input, name, options)
		done <- err
	}()
	select {
	case <-cmd.Context().Done():
		return chat{}, cmd.Context().Err()
	case err = <-done:
	}
	if errors.Is(err, transcript.ErrDateOrder) {
		err = fmt.Errorf("%w; choose with --date-order", err)
	}
	for _, line := range content.Title {
		say(cmd.ErrOrStderr(), "%s: taken as a title, not a message: %.60q", name, line)
	}
	return chat{name, byRoom(content.Events)}, err
}

// savedAt is when a file was last written, which gives "tomorrow" the same
// meaning in every run. It is zero for a pipe.
func savedAt(input io.Reader) time.Time {
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.ModTime()
		}
	}
	return time.Time{}
}

func byRoom(events []transcript.Event) (rooms [][]transcript.Event) {
	index := map[string]int{}
	for _, event := range events {
		i, known := index[event.Message.Room]
		if !known {
			i, rooms = len(rooms), append(rooms, nil)
			index[event.Message.Room] = i
		}
		rooms[i] = append(rooms[i], event)
	}
	return rooms
}

// toRead counts the messages and edits that an extractor would get in a first run.
func (c chat) toRead() (n int) {
	for _, events := range c.rooms {
		for _, event := range events {
			if needsReading(event) {
				n++
			}
		}
	}
	return n
}

func needsReading(event transcript.Event) bool {
	return event.Kind != transcript.Delete && state.Entry{Message: &event.Message}.Unread()
}
