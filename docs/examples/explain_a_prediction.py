"""Predict where people look in a photograph, ask why, and see what changes without faces."""

import salengine as sal

prediction = sal.predict("stimuli/astronaut.png")
print(prediction)
prediction.plot("prediction.png")

why = sal.explain("stimuli/astronaut.png").why(prediction.peak)
print(why)

without_faces = sal.predict("stimuli/astronaut.png", mute="face")
without_faces.overlay().save("without-faces.jpg")
