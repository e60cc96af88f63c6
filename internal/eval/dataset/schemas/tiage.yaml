# TIAGE (Xie et al.) is small talk between two people. Only topic boundaries are scored.
domains:
  chat: {description: "two people getting to know each other; each new subject (work, pets, family, food, a hobby) is a new topic"}
