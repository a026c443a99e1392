"""Whether a screen is predicted as well within a long page as by itself. The page is made of FiWI's val pages."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from harness import data, empty_home, show
from PIL import Image

import salengine as sal
from salengine.data.images import Stimulus
from salengine.data.screens import screens_of
from salengine.evaluation.metrics import nss

SCREENS = 12
BOX = np.s_[100:200, 300:1000]


def main() -> None:
    with empty_home() as home:
        dataset = sal.open_study(data("fiwi"), progress=False).dataset
        screens = [one for one in dataset.in_split("val") if one.shape == (768, 1360)][:SCREENS]
        screens += screens[: SCREENS - len(screens)]
        Image.fromarray(np.vstack([one.pixels() for one in screens])).save(home / "page.png", compress_level=1)

        def mean_nss(densities: list[np.ndarray]) -> float:
            pairs = zip(densities, screens, strict=True)
            return float(np.mean([nss(one[dataset.fixations[image.name].pixels()], one) for one, image in pairs]))

        def shares(densities: list[np.ndarray]) -> np.ndarray:
            return np.array([one[BOX].sum() / one.sum() for one in densities])

        alone = [sal.predict(one, progress=False).density for one in screens]
        for viewport in ("auto", "off"):
            page = np.split(sal.predict(home / "page.png", viewport=viewport, progress=False).density, len(screens))
            kept, miss = mean_nss(page) / mean_nss(alone), abs(shares(page) - shares(alone)).max()
            measured = f"{mean_nss(page):.2f}, {kept:.0%}"
            met = kept > 0.9 if viewport == "auto" else None
            show(f"NSS by screen, viewport {viewport}", measured, f"{mean_nss(alone):.2f} alone", "90%", met)
            show(f"A box's share of its screen, viewport {viewport}", f"at most {100 * miss:.1f} points from alone")

        pairs, cut = list(pairwise(screens)), 0
        for pair in pairs:
            Image.fromarray(np.vstack([one.pixels() for one in pair])).save(home / "two.bmp")
            cut += len(screens_of(Stimulus.open(home / "two.bmp"))) == 2
        show("Pages of two screens that are taken for long pages", f"{cut} of {len(pairs)}")


if __name__ == "__main__":
    main()
