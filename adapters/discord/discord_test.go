package discord_test

import (
	"context"
	"testing"

	"github.com/bwmarrin/discordgo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/discord"
	"github.com/parley-dst/parley/adapters/internal/chattest"
)

func TestGateway(t *testing.T) {
	t.Parallel()
	chattest.Run(t, start)
}

func setUp(t *testing.T) (*chattest.Rig, chattest.Platform) {
	t.Parallel() // discordgo sleeps for a second as it closes
	rig := chattest.NewRig(t)
	return rig, start(t, rig)
}

func say(n int, text string, fields object) object {
	return dispatch("MESSAGE_CREATE", message(chattest.Line{N: n, From: chattest.Ana, Text: text}, fields))
}

func TestReplyIsInert(t *testing.T) {
	rig, p := setUp(t)
	rig.Respond = func(context.Context, string) (string, error) {
		return "# @everyone <@&5> **now**\n - [here](https://a.example/x_y) `\\`\n1. ||2-3||", nil
	}
	p.Deliver(p.Say(chattest.Line{N: 1, From: chattest.Ana, Text: "hi", Mention: true}))
	post := rig.Posts(1)[0]
	assert.Equal(t, `\# @everyone \<@&5\> \*\*now\*\*`+"\n"+` \- \[here\](https://a.example/x_y) `+"\\`\\\\\\`\n"+`1\. \|\|2-3\|\|`, post.Text)
	assert.JSONEq(t, `{"parse":[],"replied_user":false}`, post.Fields["allowed_mentions"])
	assert.JSONEq(t, `{"message_id":"1","channel_id":"70","guild_id":"7","fail_if_not_exists":false}`, post.Fields["message_reference"])
	assert.Subset(t, post.Fields, map[string]string{"channel": "70", "flags": "4", "nonce": `"1-0"`, "enforce_nonce": "true"})
}

func TestMentions(t *testing.T) {
	rig, p := setUp(t)
	p.Deliver(dispatch("GUILD_CREATE", object{
		"id": "7", "channels": []object{{"id": "71", "name": "food"}},
		"roles":   []object{{"id": "5", "name": "Parley", "managed": true}, {"id": "6", "name": "team"}},
		"members": []object{{"user": user(chattest.Self), "roles": []string{"5", "6"}}, {"user": user(chattest.Ben), "nick": "Benny"}},
	}))
	p.Deliver(say(1, "<@!12> <@13> <@&6> see <#71> <a:yum:3> <:apple:4> <@404> @everyone", object{
		"mentions": []object{user(chattest.Ben), user(chattest.Cara)}, "mention_roles": []string{"6"}, "mention_everyone": true,
		"member": object{"nick": "Annie"},
	}))
	p.Deliver(say(2, "<@&5> hello", object{"mention_roles": []string{"5"}}))
	p.Stop()
	assert.Equal(t, []string{"@Benny @Cara @team see #food :yum: :apple: <@404> @everyone", "@Parley hello"}, rig.Texts(group))
	assert.Equal(t, "Annie", rig.Messages(group)[0].Name)
	require.Len(t, rig.Posts(0), 1)
	assert.Equal(t, `"2-0"`, rig.Posts(0)[0].Fields["nonce"], "only the bot's own role addresses it")
}

func TestNoticesAndPreviewsChangeNothing(t *testing.T) {
	rig, p := setUp(t)
	p.Deliver(say(1, "hello", nil))
	p.Deliver(say(2, "a thread's name", object{"type": 18}))
	p.Deliver(say(3, "from a webhook", object{"webhook_id": "1"}))
	p.Deliver(say(4, "", object{"attachments": []object{{"id": "1"}}}))
	p.Deliver(dispatch("MESSAGE_UPDATE", object{"id": "1", "guild_id": "7", "channel_id": "70", "embeds": []object{}}))
	p.Deliver(dispatch("MESSAGE_UPDATE", message(chattest.Line{N: 5, From: chattest.Ben, Text: "old"}, object{"pinned": true})))
	p.Stop()
	assert.Equal(t, []string{"hello"}, rig.Texts(group))
}

func TestDeletions(t *testing.T) {
	rig, p := setUp(t)
	for n, text := range []string{"one", "two", "three", "four"} {
		p.Deliver(say(n+1, text, nil))
	}
	p.Deliver(say(5, "in a thread", object{"channel_id": "71"}))
	p.Deliver(say(6, "in a channel", object{"channel_id": "72"}))
	p.Deliver(dispatch("MESSAGE_DELETE", object{"id": "1", "guild_id": "7", "channel_id": "70"}))
	p.Deliver(dispatch("MESSAGE_DELETE_BULK", object{"ids": []string{"2", "4"}, "guild_id": "7", "channel_id": "70"}))
	p.Deliver(dispatch("THREAD_DELETE", object{"id": "71", "guild_id": "7", "type": 11}))
	p.Deliver(dispatch("CHANNEL_DELETE", object{"id": "72", "guild_id": "7"}))
	p.Stop()
	assert.Equal(t, []string{"three"}, rig.Texts(group))
	assert.Empty(t, rig.Texts("discord:7:71"))
	assert.Empty(t, rig.Texts("discord:7:72"))
}

func TestDepartureReachesOnlyItsRooms(t *testing.T) {
	rig, p := setUp(t)
	for _, place := range [][2]string{{"7", "70"}, {"7", "71"}, {"77", "72"}, {"77", "73"}} {
		p.Deliver(say(1, "I want thai for dinner", object{"guild_id": place[0], "channel_id": place[1]}))
	}
	p.Deliver(p.Leave(chattest.Ana))
	p.Deliver(dispatch("THREAD_MEMBERS_UPDATE", object{"id": "73", "guild_id": "77", "removed_member_ids": []string{"11"}}))
	p.Stop()
	for room, want := range map[string]int{group: 0, "discord:7:71": 0, "discord:77:72": 1, "discord:77:73": 0} {
		assert.Len(t, rig.Participants(room), want, room)
	}
}

func TestSetUpMistakesAreNamed(t *testing.T) {
	t.Parallel()
	rig := chattest.NewRig(t)
	s := newServer(t, rig)
	s.allowed = discordgo.IntentMessageContent
	assert.ErrorContains(t, discord.Run(t.Context(), rig.Bot, s.session("Bot wrong"), discord.Config{}), "check the token")
	assert.ErrorContains(t, discord.Run(t.Context(), rig.Bot, s.session("Bot token"), discord.Config{}), "Server Members")
	assert.ErrorContains(t, discord.Run(t.Context(), rig.Bot, nil, discord.Config{}), "needs a session")
	assert.ErrorContains(t, discord.Run(t.Context(), nil, s.session("Bot token"), discord.Config{}), "needs a bot")

	p := s.start(discord.Config{IgnoreDepartures: true})
	p.Deliver(p.Say(chattest.Line{N: 1, From: chattest.Ana, Text: "hi", Direct: true}))
	assert.Equal(t, "80", rig.Posts(1)[0].Fields["channel"])
}
