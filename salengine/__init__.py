"""Saliency Studio's engine: predict, score and explain where people look.

    import salengine as sal

    sal.predict("photo.jpg").log_density
    study = sal.open_study("stimuli", fixations="gaze.csv")
    study.evaluate(["default", "rare"]).to_frame()

Each name loads when it is first used, so importing this package is quick. It never imports Qt.
"""

import lazy_loader

__version__ = "0.2.0"

# The names are listed in __init__.pyi, where type checkers and editors find them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
