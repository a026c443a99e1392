"""Score a function of your own beside the built-in models."""

from scipy.ndimage import gaussian_gradient_magnitude

import salengine as sal


def edges(image):
    """A model gets an array of (height, width, 3), and returns a map of any size."""
    return gaussian_gradient_magnitude(image.mean(2)[::4, ::4], sigma=2)


study = sal.open_study("stimuli", fixations="gaze.csv")
scores = study.evaluate(["default", "rare", edges])
print(scores)
scores.plot("leaderboard.svg")

table = scores.to_frame()
print(table.pivot(index="image", columns="model", values="ig"))
