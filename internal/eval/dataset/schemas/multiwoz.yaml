# The five domains and 30 slots of the MultiWOZ ontology (Budzianowski et al.). Venue and station
# names are added from the publisher's database when it is given. The reader sets the merge rule.
domains:
  restaurant:
    description: a place to eat
    slots:
      food:
        description: the cuisine wanted
        cues: [food, cuisine, serves, serving]
        values: [afghan, african, american, asian, asian oriental, australian, austrian, barbeque, basque, belgian, bistro,
          brazilian, british, cantonese, caribbean, catalan, chinese, corsican, creative, cuban, danish, eastern european,
          english, eritrean, european, french, fusion, gastropub, german, greek, halal, hungarian, indian, indonesian,
          international, irish, italian, jamaican, japanese, korean, kosher, latin american, lebanese, malaysian,
          mediterranean, mexican, middle eastern, modern american, modern european, moroccan, north african,
          north american, north indian, persian, polish, polynesian, portuguese, romanian, russian, scandinavian, scottish,
          seafood, singaporean, south african, south indian, spanish, sri lankan, steakhouse, swedish, swiss, thai,
          traditional, turkish, tuscan, vegetarian, venetian, vietnamese, welsh]
        aliases: {barbeque: [barbecue, bbq]}
      price_range: &price
        type: enum
        values: [cheap, moderate, expensive]
        cues: [price, price range, priced, cost, budget]
        aliases:
          cheap: [inexpensive, cheaply, cheaper, cheapest, low cost]
          moderate: [moderately, mid range, mid priced, reasonably priced]
          expensive: [upscale, high end, pricey, fancy, expensively]
      area: &area
        type: enum
        values: [centre, north, south, east, west]
        cues: [area, part of town, side of town, location]
        aliases:
          centre: [center, central, centrally, downtown]
          north: [northern]
          south: [southern]
          east: [eastern]
          west: [western]
      name: {description: "the restaurant that the user names, or accepts from the agent", cues: [called, named]}
      day: &day
        type: enum
        values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
        cues: [day]
      time: {description: time of the table, type: time, cues: [at, time]}
      people: {description: how many the table is for, type: int, cues: [people, of us, table for, party of, guests, person]}
  hotel:
    description: a place to stay
    slots:
      type:
        description: only if the user asks for one kind over the other; "hotel" as a loose word for lodging is no choice
        type: enum
        values: [hotel, guest house]
        aliases: {guest house: [guest houses]}
      price_range: *price
      area: *area
      stars: {description: star rating, type: int, validate: "min=0,max=5", cues: [star, stars, star rating, rating]}
      parking: {description: free parking is wanted, type: bool, cues: [parking]}
      internet: {description: free wifi is wanted, type: bool, cues: [wifi, wi-fi, internet]}
      name: {description: "the lodging that the user names, or accepts from the agent", cues: [called, named]}
      day: *day
      stay: {description: number of nights, type: int, cues: [nights, night, days]}
      people: {description: how many the booking is for, type: int, cues: [people, of us, guests, person, adults]}
  attraction:
    description: a place to go or something to see in town
    slots:
      type:
        type: enum
        values: [architecture, boat, cinema, college, concert hall, entertainment, museum, multiple sports, nightclub,
          park, swimming pool, theatre]
        cues: [type, kind]
        aliases:
          architecture: [architectural]
          boat: [boats, boating]
          cinema: [cinemas, movie theater]
          college: [colleges]
          concert hall: [concert halls, concert]
          museum: [museums]
          multiple sports: [sports]
          nightclub: [nightclubs, club]
          park: [parks]
          swimming pool: [swimming pools, pool, swimming]
          theatre: [theatres, theater, theaters]
      area: *area
      name: {description: "the attraction that the user names, or accepts from the agent", cues: [called, named]}
  train:
    description: a journey by train
    slots:
      departure: {description: station to leave from, cues: [from, depart, departs, departing, leave, leaves, leaving, out of]}
      destination: {description: station to go to, cues: [to, into, arrive in, arrive at, arriving in, going to, destination]}
      day: *day
      leave_at: &leave
        description: "the earliest time that the user asks to leave: \"after 10:00\" is 10:00"
        type: time
        cues: [leave, leaves, leaving, depart, departs, departing, after, pick up]
      arrive_by: &arrive
        description: "the latest time that the user asks to arrive: \"by 10:00\" is 10:00"
        type: time
        cues: [arrive, arrives, arriving, arrival, by, before, get there, be there]
      people: {description: number of tickets, type: int, cues: [people, tickets, ticket, seats, of us, person]}
  taxi:
    description: a ride by taxi or cab
    slots:
      departure: {description: "pick-up place, by its name", cues: [from, pick up, pick me up, leave, leaving, depart, departing]}
      destination: {description: "drop-off place, by its name", cues: [to, going to, arrive at, destination]}
      leave_at: *leave
      arrive_by: *arrive
