package offline

import "sync"

// role is the set of jobs that an English phrase does.
type role uint64

const (
	filler     role = 1 << iota // carries nothing: "so 7pm then" is just "7pm"
	everyday                    // at home in any talk of plans
	service                     // at home in talk with a bot, but no sign of a plan
	wish                        // marks a value as wanted
	approval                    // says yes
	echo                        // says "me too"
	negation                    // rules out what follows
	refusal                     // rules out what came before
	anything                    // any value will do
	floor                       // a lower bound
	ceiling                     // an upper bound
	strict                      // the bound leaves out the value itself
	retraction                  // takes a stance back
	cancelling                  // calls the plan off
	story                       // tells of the past
	doubt                       // leaves a value open
	irony                       // undoes the whole sentence
	request                     // asks for something without a question mark
	suggestion                  // points to what the bot offered
	booking                     // asks to act on a choice
	done                        // reports an action, which is no offer
	bothPlaces                  // means the two places chosen
	former                      // the value that follows is being replaced
	same                        // points to an earlier value
	pointer                     // points to something already known
	details                     // asks how to find or reach a place
	another                     // asks for something else
	courtesy                    // greets, thanks or apologises
	naming                      // a name follows
	further                     // a separate plan
	increase                    // a number is added to the last
	link                        // joins a cue to its number
	alone                       // means one person
	couple                      // means two people
	late                        // suggests an hour after noon
	early                       // suggests an hour before noon
)

// english holds the phrases by role. The longest phrase wins, which is how
// "why not" and "do not mind" escape being negations.
var english = sync.OnceValue(func() phrases[role] {
	table := newPhrases[role](byText)
	for role, text := range phrasesByRole {
		for phrase := range list(text) {
			table.add(phrase, role)
		}
	}
	return table
})

var phrasesByRole = map[role]string{
	filler: `a, an, the, and, or, but, so, then, at, on, in, for, of, to, from, by, with, about, around, this, that, it, is, be, will, are,
		we, us, me, there, here, now, too, also, as well, only, just, all, both, either, again, oh, ooh, ah, aw, um, hm, hmm, well, hey, wait,
		actually, really, honestly, though, anyway, still, btw, tbh, imo, lol, lmao, omg, ugh, haha, hehe, obvs, cos, maybe, perhaps, probably, sharp, ish, total, option{s|},
		some, something, somewhere, one, that is, out, down, up, first, starting, between, obviously, sorry, if possible, right, guys`,
	everyday: `i, you, he, she, they, them, my, your, our, his, her, their, am, been, being, do, does, have, has, having, can, could,
		would, shall, may, might, what, which, who, when, where, how, why, these, those, as, than, into, near, if, because, since, while, very,
		quite, much, many, few, little, bit, lot, more, less, most, other, any, anyone, anything, everyone, someone, thing{s|}, way, kind,
		sort, type, get{ting|s|}, got, go{ing|es|}, com{e|es|ing}, mak{e|ing}, tak{e|ing}, giv{e|ing}, tell, know, think{ing|}, see, look,
		help, try{ing|}, check, use, put, set, start{s|}, keep, mean, guess, hope, able, available, possible, new, next, own, such, even,
		already, yet, anymore, try, mind, always, ever, soon, later, earlier, sometime, place{s|}, town, city, located, information, info, particular, specific,
		certain, serv{e|es|ing}, offer{s|ing|}, include{s|d|}, including, provide, nice, best, better, free, range, number, plan{s|ning|}, idea{s|},
		day{s|}, time{s|}, week, people, mine, ours, myself, off, over, back, through, each, per, whole, long, part, side, friend{s|}, group,
		say, forgot, sit, meet, arrive, leave, stay{ing|}, travel{ing|ling|}, join{s|ing|}, bring{ing|}, like, let, work {for|with}, choice{s|}`,
	service: `ask, show, send, call, assist{ance|}, confirm{ed|ation|}, reference, success{ful|fully|}, booked, reserved, unfortunately,
		certainly, several, request, service{s|}, further, enjoy, glad, happy, course, question{s|}, suggest{ion|ions|}, recommendation{s|}, match{es|ing}`,
	wish: `want{s|ed|ing|}, give me, need to know, need your, please {specify|provide|choose|give}, need{s|ed|ing|}, would {like|love|prefer|rather}, i {like|love}, prefer{s|red|ably|}, fancy, craving, vote{s|},
		voting, {i|we} {say|said|pick|choose|propose|suggest|meant}, my {pick|choice|preference}, proposal, {for|suits} {me|us}, suits, works,
		let us, how about, what about, {shall|should|can|could} {we|i}, {can|could|would} you, should, must, {has|have|got} to, please,
		{was |were |}{looking|hoping|wondering|thinking}, look for, interested in, {up|down|in the mood} for, keen on, go {for|with},
		make {it|that}, change{d|}, changing, switch, move, instead, book{ing|}, reserve, find, search, recommend, {had|have} {requested|asked for|mentioned}, {i|we} will {have|take|go|do|be|try},
		{i|we} can {do|make}, i am {a |}free, it is then, {are|is} there, do you have, why not, get me, {would|do} not mind {a|some}, would not mind`,
	approval: `yes, ok, sure, fine, good, great, perfect, excellent, lovely, awesome, wonderful, fantastic, cool, alright, agree{d|}, deal,
		definitely, absolutely, works, suits, {will|would|should} {work|do}, {will|would} be {great|good|fine|nice|perfect}, sound{s|} {good|great|perfect|fine|nice|lovely|interesting|fun|like a plan},
		{i am|count me} in, i am {down|game}, why not, no problem, not bad, can not wait, go ahead, go for it, let us {do|try|go with} {it|that},
		{i will|would like to} {take|try|go with} {it|that|them}, i like {it|that}, love {it|that}, good {call|idea|shout}, is {best|better}, happy with, it is then, 👍, 👌, ✅, 🙌, 💯, ❤`,
	echo: `same {here|for me|}, me too, me neither, ditto, likewise, seconded, +1, so {do|am} i`,
	negation: `no, not, nor, never, not {a fan of|keen on|into}, none, nothing, without, except, {anything|anywhere|any day|any time} but, other than, avoid, skip, hate{s|}, dislike,
		veto, against, rule out, ruling out, allergic to, {sick|tired|bored} of, {busy|away|working|unavailable}, rather not, would rather not, nope, nah, 👎, ❌`,
	refusal: `bad for {me|us}, {is|are} {out|off|bad|impossible|a no|a hard no|still a no}, {is|are} {not|no} {good|ok|fine|great|possible|an option|for me}, no good,
		{does|do|will|would} not {work|suit|do}, {is|are} too {early|late|far|much|expensive}, {is|are} not {needed|necessary|required},
		no way, no thanks, no thank you, hard no, not for me, i can not {do|make} {it|that}, nope, nah, 👎, ❌`,
	anything: `{do|does} not {really |much |particularly |}{care|mind|matter}, {do|does} not {really |}have {a|any} {specific|particular|certain|preferred},
		{no|not have a|not have any|not really have a} {real |particular |specific |strong |}preference{s|}, no {particular|specific},
		not {really |too |that |very |}{picky|fussy|fussed|bothered|important|particular|concerned|worried}, not {an issue|a concern|a factor},
		no {object|matter}, not in particular, nothing in particular, whatever, whichever, whenever, wherever, surprise me, up to you,
		you {choose|pick|decide}, i am {easy|flexible|open}, open to {any|anything}, makes no difference, regardless of,
		{any|anything|either|either one|any one|any of them|any of those} {is|will be|would be|are} {fine|ok|good}, {any|anyone|anything|either} {works|will do}`,
	floor: `after, {at the |}earliest, at least, min, minimum, {later|more} than, over, above, onward{s|}, or {later|more|after}`,
	ceiling: `before, by, until, {at the |}latest, at {the |}most, the most, max, maximum, tops, up to, {earlier|less|fewer} than, under, below,
		within, or {earlier|less|fewer|before|under}, limit`,
	strict:     `after, before, {later|more|earlier|less|fewer} than, over, above, under, below`,
	retraction: `take back, taking back, withdraw{ing|}, retract, forget {about |what i said about |}, never mind {the|about}, {scrap|scratch|drop|ignore} my, no longer`,
	cancelling: `cancel{ling|ing|led|ed|}, scrap{ping|ped|}, call{ing|ed|} {it |the whole thing |}off, call{ing|} the, is off, abandon{ing|}`,
	story: `was, were, had, did, went, ate, paid, sat, saw, came, took, stayed, told, used to, remember, heard, been to, {am|is} {eating|having|making|cooking}, yesterday, ago, since, {he|she|they} {said|says},
		last {time|night|week|weekend|month|year|summer|winter|monday|tuesday|wednesday|thursday|friday|saturday|sunday}`,
	doubt:      `not sure, unsure, doubt, {do|would} you {want|like|prefer|rather}, undecided, do not know, no idea, whether, imagine, what if, unless, if {it|that} {is|has}, if we, after next, week on, every`,
	irony:      `🙃, jk, just kidding, joking`,
	request:    `tell me, let me know, need to know, need your, please {specify|provide|choose|give}`,
	suggestion: `{bots|your|that} {suggestion|offer|idea|pick}, what the bot {said|suggested}`,
	booking:    `book, reserve, hold, a {booking|reservation}`,
	done:       `booked, reserved, confirmed, cancelled, canceled`,
	bothPlaces: `between {the two|the 2|them|both|these|those|the places|the locations}`,
	former:     `instead of, rather than, as opposed to, {change|changed|move|moved|switch|push} {it |that |}from`,
	same:       `same, that {day|date|night|area}`,
	pointer:    `the, my, our, that, this, their`,
	details: `address{es|}, {phone|telephone|contact} {number|}, post code, postcode, postal code, zip code, directions, {entrance|entry|admission} {fee|},
		more {about|information|info|details}`,
	another: `another, different, else, other{s|}, alternative{s|}, instead, how about, what about`,
	courtesy: `hi, hello, good {morning|afternoon|evening|night|day}, thanks, thank you, cheers, bye, goodbye, good bye, sorry, welcome, appreciate,
		have a {good|great|nice|lovely|wonderful} {day|night|evening|one}, {all|everything} {i need |i needed |}{for |}today, help today`,
	naming:   `called, named, {the |}name {is|of}`,
	further:  `separate, a second, an additional`,
	increase: `add, plus, more, extra`,
	link:     `is, are, be, of, to, now, about, around, only, just, will, should, a`,
	alone:    `just {me|myself}, only {me|myself}, just for {me|myself}, by myself`,
	couple:   `{me|myself} and my {wife|husband|partner|friend}, my {wife|husband|partner|friend} and {i|me|myself}, both of us`,
	late:     `tonight, this {evening|afternoon}, in the {evening|afternoon}, at night, evening`,
	early:    `morning, breakfast, brunch`,
}

// shortForms spells out contractions and chat shorthand. A key without an
// apostrophe also matches the word with one.
var shortForms = map[string]string{
	"dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not", "arent": "are not", "wasnt": "was not",
	"cant": "can not", "cannot": "can not", "wont": "will not", "wouldnt": "would not", "couldnt": "could not",
	"shouldnt": "should not", "havent": "have not", "hasnt": "has not", "neednt": "need not", "neither": "not",
	"im": "i am", "ive": "i have", "id": "i would", "ill": "i will", "we'd": "we would", "we'll": "we will", "we're": "we are",
	"weve": "we have", "youre": "you are", "youd": "you would", "theyre": "they are", "its": "it is", "itll": "it will",
	"thats": "that is", "thatd": "that would", "thatll": "that will", "theres": "there is", "therell": "there will",
	"whats": "what is", "wheres": "where is", "whos": "who is", "hows": "how is", "hes": "he is", "shes": "she is", "lets": "let us",
	"wanna": "want to", "gonna": "going to", "gotta": "got to", "pls": "please", "plz": "please", "u": "you", "ur": "your",
	"ppl": "people", "pp": "per person", "tho": "though", "sry": "sorry", "thx": "thanks", "ty": "thanks", "w": "with", "&": "and", "till": "until", "til": "until",
	"yeah": "yes", "yea": "yes", "yep": "yes", "yup": "yes", "okay": "ok", "np": "no problem", "idk": "i do not know", "bday": "birthday",
	"anytime": "any time", "anywhere": "any where", "a.m": "am", "a.m.": "am", "p.m": "pm", "p.m.": "pm", "o'clock": "oclock",
	"b&b": "bed and breakfast", "bandb": "bed and breakfast", "saint": "st", "st.": "st", "center": "centre", "theater": "theatre", "tmrw": "tomorrow", "tmr": "tomorrow",
}
