domains:
  meeting:
    description: Finding a time and a place for a meeting or call
    intents:
      plan: discuss when, where or how to meet
      schedule: ask for the invitation to be sent, moved or cancelled
    slots:
      date: {description: day of the meeting, type: date, required: true}
      time: {description: start time, type: time, required: true}
      minutes:
        description: length in minutes
        type: int
        merge: min
        validate: min=5,max=480
        cues: [minutes, mins]
      format:
        description: how to meet
        type: enum
        values: [video, phone, in person]
        aliases:
          video: [zoom, online, remote]
          in person: [face to face, on site]
        merge: majority
      room: {description: room or address, merge: latest, cues: [room]}
      agenda: {description: a subject to discuss, merge: union, cues: [agenda, talk about, discuss]}
