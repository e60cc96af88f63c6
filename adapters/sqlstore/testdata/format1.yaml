# The schema that format1.db was written with.
domains:
  restaurant:
    slots:
      cuisine: {type: enum, values: [thai, greek], required: true}
      time: {type: time, required: true}
      people: {type: int, merge: latest}
      dish: {merge: each}
