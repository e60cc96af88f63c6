domains:
  ferry:
    slots:
      origin: {values: [Dover, Calais, Saint Malo]}
      destination: {values: [Dover, Calais, Saint Malo]}
      day: {type: enum, values: [friday, saturday]}
      leaves: {description: earliest departure, type: time, cues: [leave]}
      arrives: {description: latest arrival, type: time}
      passengers: {type: int}
      pet_cabin: {type: bool}
  hotel:
    slots:
      name: {values: [Bellevue Hotel, Harbour Hotel, The Place]}
      day: {type: enum, values: [friday, saturday]}
      wifi: {type: enum, values: ["yes", "no"]}
      stars: {type: enum, values: ["3", "4"]}
