package offline

import (
	"slices"
	"sync"
)

// thesaurus builds, on first use, a table that leads from words that schemas use to words that people use.
func thesaurus(entries map[string]string) func() phrases[[]span] {
	return sync.OnceValue(func() phrases[[]span] {
		table := newPhrases[[]span](byName)
		for heads, text := range entries {
			group := slices.Collect(list(text))
			for head := range list(heads) {
				table.add(head, group)
			}
		}
		return table
	})
}

// slotWords lets a slot called "people" be found by "party of".
var slotWords = thesaurus(map[string]string{
	"people, guests, passengers, travelers, seats, tickets, party": `people, person, of us, guest, adult, party of, group of, ticket, seat, passenger, for, how many,
		we {are|will be}, there will be, coming, joining`,
	"price, pricerange, budget, cost, spend": `price, price range, cost, budget, spend, money, $, £, €, dollar, pound, euro, buck, quid`,
	"area, location, neighborhood":           `area, {part|side} of {town|the city}, location, where, neighbo{u|}rhood`,
	"cuisine, food":                          `cuisine, food`,
	"date, day":                              `day, date`,
	"time":                                   `time, when`,
	"nights":                                 `night, days, how long`,
	"stars, rating":                          `star, rating, rated`,
	"internet, wifi":                         `internet, wifi, wi fi`,
	"dish":                                   `dish, order, will have`,
	"departure, origin, pickup, pick up, leave": `from, out of, leave, depart, departure, pickup, pick {me |us |}up {at|}, collect`,
	"destination, drop off":                     `to, into, destination, drop {me |us |}off, arrive, {get|be} {to|in|at}, going, heading, bound for, reach`,
	"arrive, arrival":                           `arrive, arrival, {get|be} {there|in|to}, get me there, reach`,
	"checkin":                                   `check in, arrive`,
})

// subjectWords lets a domain called "taxi" be found by "cab", and an intent to explain by "why".
var subjectWords = thesaurus(map[string]string{
	// Things to do.
	"book, booked, reserve": `book, reserve, reservation`,
	"find, search":          `find, search, look {for|up}, recommend, suggest, ideas, show {me|us}, google`,
	"schedule":              `schedule, reschedule, invite`,
	"buy":                   `buy, purchase, order`,
	"fact":                  `who, what is, what are, when, where, which, how {many|much|far|long|old|tall|big}, is there, tell me about, latest, will it`,
	"explain":               `explain, why, how {does|do|come}, difference, versus, vs, pros and cons, analy{s|z}e, what does, better`,
	"create, draw":          `make {me |}{a|an}, draw, paint, sketch, design, compose, draft, rewrite, {picture|image|illustration} of, poem, logo`,
	"chat, small talk":      `hi, hello, hey, how are you, how is it going, what is up, good {morning|evening|night}, thanks, thank you, bye, lol, haha, bored, your day`,

	// Subjects.
	"restaurant, dining":            `restaurant, dinner, lunch, brunch, supper, meal, eat, dine, food, table, cuisine, menu, hungry, eatery`,
	"hotel, accommodation":          `hotel, {place|places|somewhere} to stay, guesthouse, guest house, hostel, motel, lodging, accommodation, room, b and b`,
	"taxi":                          `taxi, cab, minicab, uber`,
	"train":                         `train, rail, railway`,
	"flight":                        `flight, fly, plane, airline`,
	"attraction, sightseeing":       `attraction, sightseeing, sights, {place|places|somewhere} to {go|visit|see}, {something|things|anything} {fun |interesting |}to {do|see}, entertainment`,
	"meeting":                       `meeting, meet, sync, catch up, standup`,
	"calendar, reminder":            `calendar, schedule, appointment, remind, reminder, meeting, event, agenda`,
	"navigation, directions":        `directions, route, traffic, nearest, closest, nearby, navigate, gps, {gas|petrol} station, parking {lot|garage}`,
	"time, dates":                   `what time is it, time zone, what day is, clock, leap year`,
	"weather":                       `weather, forecast, rain, rainy, snow, sunny, cloudy, windy, storm, stormy, fog, foggy, humid, temperature, hail, frost, drizzle, overcast, blizzard, umbrella, {be|it} {hot|cold|warm|dry}`,
	"ai, machine learning":          `ai, artificial intelligence, neural network, llm, language model, deep learning, dataset, chatbot, gradient descent`,
	"astrology":                     `horoscope, zodiac, star sign, tarot, aries, taurus, gemini, virgo, libra, scorpio, sagittarius, capricorn, aquarius, pisces`,
	"biology":                       `cell, dna, gene, evolution, species, bacteria, photosynthesis, protein, organism, enzyme`,
	"business, marketing":           `company, startup, customer, brand, advertising, sales, revenue, slogan, ceo`,
	"career, job":                   `job, resume, cv, cover letter, interview, salary, promotion, hiring, boss`,
	"clothing, fashion":             `clothes, dress, shirt, shoes, jacket, jeans, outfit, wear, coat`,
	"cooking":                       `recipe, bake, roast, boil, fry, ingredient, oven, dinner, lunch, breakfast, restaurant, eat, pasta, pizza, bread, cake, soup, chicken, rice, egg, coffee, tea, wine, beer, cocktail`,
	"crafts":                        `knit, crochet, sew, origami, pottery, woodwork, diy, embroidery`,
	"history":                       `war, empire, ancient, century, revolution, medieval, dynasty, emperor, roman, tradition, historical`,
	"cybersecurity":                 `password, malware, phishing, hacker, hack, ransomware, encryption, firewall, vpn`,
	"relationships":                 `girlfriend, boyfriend, crush, breakup, first date, partner, friend`,
	"design":                        `logo, font, layout, typography, mockup, colo{u|}r palette`,
	"education":                     `school, university, college, exam, homework, teacher, student, study, lesson`,
	"entertainment, movie":          `movie, film, tv, series, actor, actress, netflix, cinema, celebrity, anime, episode, oscar`,
	"environment, agriculture":      `climate, pollution, recycling, solar, farm, crop, emissions, renewable, garden`,
	"family, parenting":             `baby, toddler, kid, child, children, mum, mom, dad, daughter, son, bride, marriage`,
	"finance, economics, bank":      `money, stock, invest, inflation, interest rate, loan, bank, savings, mortgage, bitcoin, currency, exchange rate, pension`,
	"games":                         `chess, video game, minecraft, xbox, playstation, nintendo, puzzle, poker`,
	"geography, geology":            `capital, country, river, mountain, mount, ocean, continent, population, volcano, earthquake, desert, island, lake`,
	"health, medicine, hospital":    `doctor, symptom, pain, headache, fever, flu, disease, vaccine, medication, sleep, injury, hurt, vitamin, hospital`,
	"housing":                       `apartment, rent, landlord, furniture, kitchen, bedroom, plumbing, real estate`,
	"humor":                         `joke, funny, pun, riddle, meme, laugh`,
	"language":                      `translate, grammar, pronounce, vocabulary, synonym, spell, {in|into|to} {english|french|spanish|german|italian|japanese|chinese}`,
	"law, politics":                 `legal, lawyer, court, contract, election, president, government, parliament, prime minister, senate`,
	"literature, poetry":            `poem, novel, author, haiku, sonnet, shakespeare, story, fiction, limerick, book`,
	"manufacturing":                 `factory, steel, plastic, alloy, welding, concrete, 3d printing`,
	"math":                          `maths, equation, algebra, calculus, integral, derivative, probability, theorem, prime number, square root, percent, geometry, calculate`,
	"music":                         `song, album, band, singer, guitar, piano, lyrics, playlist, concert, jazz, chord, podcast`,
	"news":                          `headline, breaking, current events`,
	"pets, animals":                 `dog, cat, puppy, kitten, bird, horse, fish, rabbit, vet, fox, lion, tiger, elephant, bear, whale, owl, penguin, panda`,
	"philosophy":                    `ethics, moral, free will, meaning of life, consciousness, stoicism, plato, kant`,
	"physics, chemistry, astronomy": `gravity, quantum, atom, molecule, planet, galaxy, black hole, moon, mars, relativity, electron, chemical, universe, speed of light`,
	"productivity":                  `to do list, procrastinate, time management, habit, deadline, spreadsheet`,
	"psychology, emotions":          `anxious, anxiety, stress, sad, depressed, lonely, therapy, angry, feelings`,
	"religion, mythology":           `god, bible, quran, prayer, church, buddhism, islam, christianity, myth, zeus`,
	"shipping, delivery":            `parcel, package, courier, postage, tracking number`,
	"shopping":                      `buy, discount, coupon, store, birthday present, purchase`,
	"social media":                  `instagram, tiktok, twitter, tweet, facebook, youtube, hashtag, followers, linkedin`,
	"software, programming":         `code, python, javascript, java, golang, sql, html, css, bug, function, api, compiler, git, database, website, regex`,
	"sports, fitness":               `football, soccer, basketball, tennis, cricket, baseball, golf, gym, workout, exercise, marathon, yoga, world cup, olympics, league`,
	"taxation":                      `tax, vat, deduction, irs`,
	"technology":                    `computer, laptop, smartphone, iphone, android, wifi, bluetooth, battery, gadget, router`,
	"transportation, automotive":    `car, engine, bus, train, truck, tyre, tire, aircraft, rocket, bicycle, motorbike`,
	"travel":                        `trip, vacation, holiday, flight, hotel, visa, passport, itinerary, tourist, sightseeing`,
	"photography, visual arts":      `photo, picture, image, painting, drawing, draw, sketch, camera, portrait, illustration, watercolo{u|}r`,
	"journalism, publishing":        `essay, article, blog, proofread, paragraph, email, manuscript`,
})
