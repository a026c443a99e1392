"""Adapting the default model, and with --train the quick preset on OSIE from an empty cache."""

from __future__ import annotations

import sys
from dataclasses import replace

from harness import data, empty_home, seconds, show_time

from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model
from salengine.models.running import predict_all
from salengine.training.adapting import adapt
from salengine.training.recipe import preset
from salengine.training.run import train

with empty_home() as home:
    model, osie = load_model("default"), open_dataset(data("osie"))
    chosen = osie.in_split("val")
    list(predict_all(model, chosen))
    few = replace(osie, name="few", stimuli=chosen, fixations={s.name: osie.fixations[s.name] for s in chosen})
    show_time(f"Adapting to {len(chosen)} analysed images", seconds(lambda: adapt(model, few, home / "adapted")), 30)
    if "--train" in sys.argv:
        spent = seconds(lambda: train([osie], preset("dinov2", "quick"), home / "quick"))
        show_time("Training the quick preset on OSIE, features included", spent, 600)
