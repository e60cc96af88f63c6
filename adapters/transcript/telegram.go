package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// The fields are those of https://core.telegram.org/import-export.

func isTelegram(chat *object) bool {
	first := chat.get("messages").Get("0")
	return first.Get("date").Exists() || first.Get("date_unixtime").Exists()
}

// telegramAccount reads the export of a whole account.
func (d *document) telegramAccount(account *object) error {
	if err := d.each(account.get("chats").Get("list"), d.telegramChat); err != nil {
		return err
	}
	return d.each(account.get("left_chats").Get("list"), d.telegramChat)
}

func (d *document) telegramChat(chat *object) error {
	// Two chats may have one name, and an ID alone tells a reader nothing.
	room := strings.TrimSpace(plain.Line(chat.text("name"), 50) + " " + chat.word("id"))
	return d.each(chat.get("messages"), func(o *object) error {
		if strings.EqualFold(o.word("type"), "service") {
			return nil
		}
		name := o.word("from") // null for a deleted account
		message := state.Message{
			Room: room, ID: o.word("id"), Speaker: cmp.Or(o.word("from_id"), name), Name: name, Role: state.User,
			Time: d.telegramTime(o, "date"), Text: cmp.Or(o.richText("text", ""), o.text("sticker_emoji")),
		}
		if !o.has("reply_to_peer_id") { // or else the ID is one of another chat
			message.ReplyTo = o.word("reply_to_message_id")
		}
		// Old exports give 1970 for a message that was never edited.
		if o.has("edited") && !strings.HasPrefix(o.word("edited"), "19") {
			message.Edited = d.telegramTime(o, "edited")
		}
		return d.add(o, Event{Kind: Post, Message: message})
	})
}

// telegramTime reads a time that is given on the exporter's clock, in Unix
// seconds, or both. From both, it learns the exporter's offset.
func (d *document) telegramTime(o *object, key string) time.Time {
	if !o.has(key + "_unixtime") {
		return o.time(key, d.wallZone())
	}
	instant, clock := o.time(key+"_unixtime", time.UTC), o.time(key, time.UTC)
	if offset := clock.Sub(instant); offset.Abs() <= 14*time.Hour {
		return instant.In(time.FixedZone("", int(offset.Round(time.Minute).Seconds())))
	}
	return instant
}
