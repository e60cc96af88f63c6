# DialSeg711 (Xu et al.) joins dialogues from MultiWOZ and from the Stanford in-car assistant
# corpus. These are the task domains of the two. Only topic boundaries are scored, so there are no slots.
domains:
  restaurant: {description: "find or book a restaurant: food, cuisine, a table, a place to eat or dine"}
  hotel: {description: "find or book a hotel or guesthouse: a room, a place to stay, nights, stars, wifi, free parking"}
  attraction: {description: "find an attraction or place to go: museum, college, theatre, cinema, nightclub, park, pool, boat, architecture, entertainment, entrance fee"}
  train: {description: "find or book a train: tickets, station, departure, travel time"}
  taxi: {description: "book a taxi or cab: pick-up, car type, contact number"}
  hospital: {description: "reach the town's hospital or one of its departments when hurt or injured"}
  police: {description: "reach the police station after being robbed, a crime or an accident"}
  navigation: {description: "in the car, get directions to the nearest gas station, parking garage, coffee shop, grocery store, mall, rest stop, a friend's house or home: route, traffic, miles, GPS"}
  weather: {description: "ask for the weather forecast in a city: rain, snow, temperature, wind, fog, hot, cold, cloudy"}
  calendar: {description: "set a reminder or check the schedule: appointment, meeting, conference, activity, agenda, medicine"}
