"""The default model's speed, adapting, and with --train the quick preset on OSIE from an empty cache."""

from __future__ import annotations

import sys
from dataclasses import replace

import timm
import torch
from harness import data, empty_home, seconds, show_speed_up, show_time

from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model
from salengine.models.device import choose_hardware
from salengine.models.running import predict_all
from salengine.progress import SILENT
from salengine.training.adapting import adapt
from salengine.training.recipe import preset
from salengine.training.run import train

DEEPGAZE = ("resnet50", "efficientnet_b5", "densenet201", "resnext50_32x4d")


@torch.inference_mode()
def backbones() -> float:
    """Their time does not depend on the weights. Each gets the memory layout that suits it best."""
    total = 0.0
    for name in DEEPGAZE:
        times = []
        for layout in (torch.contiguous_format, torch.channels_last):
            network = timm.create_model(name).eval().to(hardware.device, memory_format=layout)
            image = torch.randn(1, 3, 384, 512, device=hardware.device).contiguous(memory_format=layout)
            times.append(seconds(lambda n=network, i=image: n.forward_features(i).sum().item(), 3, True))
        total += min(times)
    return total


with empty_home() as home:
    hardware, model, osie = choose_hardware(), load_model("default"), open_dataset(data("osie"))
    chosen = osie.in_split("val")
    model.compute([model.prepare(chosen[0])], SILENT)
    each = seconds(lambda: all(predict_all(model, chosen))) / len(chosen)
    target = 2 if hardware.dtype == torch.float32 else 4
    show_speed_up(
        f"`default` per image, from the file ({hardware})", each, backbones(), "DeepGaze IIE's backbones", target
    )
    few = replace(osie, name="few", stimuli=chosen, fixations={s.name: osie.fixations[s.name] for s in chosen})
    show_time(f"Adapting to {len(chosen)} analysed images", seconds(lambda: adapt(model, few, home / "adapted")), 30)
    if "--train" in sys.argv:
        spent = seconds(lambda: train([osie], preset("dinov2", "quick"), home / "quick"))
        show_time("Training the quick preset on OSIE, features included", spent, 600)
