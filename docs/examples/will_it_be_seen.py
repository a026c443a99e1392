"""Predict who will look at an area and when, and where a viewer looks next."""

import salengine as sal

# Each area is given as left, top, width and height.
seen = sal.predict_seen("stimuli/astronaut.png", {"face": (175, 70, 100, 110), "flag": (0, 0, 80, 300)})
print(seen)

next_look = sal.next_fixation("stimuli/astronaut.png", [(225, 120)])
next_look.plot("next-fixation.png")
