"""One image's predicted attention."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..data.area_hits import area_cover
from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.screens import Screen, screen_images
from ..errors import UserError
from ..figures.colours import SEQUENTIAL
from ..figures.overlay import in_grey, overlay, with_folds
from ..models import maps
from ..models.base import Model, Prediction, Readout
from ..models.factorized.prior import Prior
from ..models.image_kinds import KINDS
from ..models.maps import Map
from ..models.running import predict_all
from ..models.stitching import by_screens
from ..progress import Progress
from ..results import Result
from .arguments import AreasArgument, as_areas

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_TABLE_SIDE = 64
_PHOTO_SIDE = 1600


@dataclass(frozen=True, eq=False, repr=False)
class SaliencyMap(Result):
    """Where a model expects people to look in one image. Its arrays are (height, width), at the image's size."""

    image: Stimulus
    model: Model
    prediction: Prediction
    readout: Readout
    not_found: tuple[str, ...] = ()
    """Of the names that were to be muted, those that the image does not show."""

    @cached_property
    def log_density(self) -> Map:
        """The natural logarithm of `density`."""
        return self.readout.log_density(self.prediction.map, self.image.shape)

    @property
    def density(self) -> Map:
        """The probability that a fixation lands on each pixel. It sums to 1."""
        return np.exp(self.log_density)

    @property
    def raw(self) -> Map:
        """The model's own map, before calibration and without the centre bias."""
        return self.model.raw_map(self.prediction.map, self.image.shape)

    @property
    def kind(self) -> str | None:
        """What the image was taken for: "photograph" or "page". None for a model that does not tell them apart.

        To overrule the model, predict with `centre_bias="photograph"` or `centre_bias="page"`.
        """
        readout = self.readout.for_map(self.prediction.map)
        return (readout.kind or None) if isinstance(readout, Prior) else None

    @property
    def peak(self) -> tuple[int, int]:
        """x and y of the pixel that is most likely to be fixated."""
        y, x = divmod(int(self.log_density.argmax()), self.image.width)
        return x, y

    @cached_property
    def screens(self) -> tuple[SaliencyMap, ...]:
        """For a long page or a panorama, the map of each screen by itself. Any other image is its only screen."""
        screen_maps = by_screens(self.prediction.map).values()
        if not screen_maps:
            return (self,)
        predictions = self.prediction.screens or map(Prediction, screen_maps)
        pairs = zip(screen_images(self.image), predictions, strict=True)
        return tuple(SaliencyMap(image, self.model, prediction, self.readout) for image, prediction in pairs)

    def shares(self, areas: AreasArgument) -> pd.DataFrame:
        """The share (0 to 1) of each screen's attention that each area gets, with a row for each screen that shows it.

        `areas` are boxes by name, such as `{"button": (left, top, width, height)}`, or a study's areas.
        """
        import pandas as pd

        shapes, rows = as_areas(areas), []
        screens = list(by_screens(self.prediction.map)) or [Screen(1, 0, 0, self.image.width, self.image.height)]
        for screen, own in zip(screens, self.screens, strict=True):
            on_screen = Dataset("", (), areas={own.image.name: tuple(map(screen.to_screen, shapes))})
            for name, cover in area_cover(on_screen, own.image, own.image.shape).items():
                if cover.any():
                    rows.append((name, screen.number, float(np.average(cover, weights=own.density))))
        return pd.DataFrame(rows, columns=["name", "screen", "share"])

    def overlay(self, *, raw: bool = False) -> Image.Image:
        """The density, or the raw map, laid over the image in colour. Dashed lines mark a long page's folds."""
        values = self.raw if raw else self.density
        coloured = overlay(self.image.pixels(), values - values.min() if raw else values, square_root=not raw)
        return Image.fromarray(with_folds(coloured, list(by_screens(self.prediction.map))))

    def summary(self) -> str:
        (x, y), count = self.peak, len(by_screens(self.prediction.map))
        return (
            f"Attention on {self.image.name} ({self.image.width} × {self.image.height} px), predicted by "
            f"{self.model.name}. The peak is at x = {x}, y = {y}, with {self._peak_height:.1f} times chance."
            + (f" It was taken for {KINDS[self.kind]}." if self.kind else "")
            + (f" Each of its {count} screens was predicted by itself." if count > 1 else "")
            + "".join(f" {name!r} was not found in it." for name in self.not_found)
        )

    def to_frame(self) -> pd.DataFrame:
        """The map on a grid of at most 64 cells a side: x and y of each cell's centre, and its probability."""
        import pandas as pd

        rows, columns = maps.fit_within(self.image.shape, _TABLE_SIDE)
        cells = maps.resize(self.density, (rows, columns)).astype(float).ravel()
        row, column = np.divmod(np.arange(cells.size), columns)
        x, y = (column + 0.5) * self.image.width / columns, (row + 0.5) * self.image.height / rows
        return pd.DataFrame({"x": x, "y": y, "probability": cells / cells.sum()})

    def draw(self, width_mm: float) -> Figure:
        from ..figures.grids import Scale, Strip, Tile, grid

        photo = self.image.pixels(_PHOTO_SIDE)
        coloured = with_folds(overlay(in_grey(photo), self.density, 0.85), list(by_screens(self.prediction.map)))
        tiles = [Tile(photo, "Image"), Tile(coloured, self.model.name)]
        scale = Scale("Predicted density (× chance, square-root scale)", SEQUENTIAL, ("0", f"{self._peak_height:.1f}"))
        return grid([Strip(self.image.name, tiles)], [scale], width_mm)

    def _repr_html_(self) -> str:
        return self._summary_html() + self._plot_html()

    @property
    def _peak_height(self) -> float:
        """The density at the peak, as a multiple of a uniform one."""
        return float(np.exp(self.log_density.max())) * self.log_density.size


def saliency_maps(
    model: Model,
    stimuli: Sequence[Stimulus],
    dataset: Dataset | None,
    centre_bias: str | None,
    progress: Progress,
    mute: str | Sequence[str] = (),
) -> Iterator[SaliencyMap | UserError]:
    """Each image's map, or why it has none. The readout is the one that suits `dataset`."""
    readout, names = None, [mute] if isinstance(mute, str) else list(mute)
    for stimulus, prediction in predict_all(model, stimuli, progress):
        if isinstance(prediction, UserError):
            yield prediction
            continue
        # A user's function has to run before it is known whether its maps need calibrating.
        readout = readout or model.readout(dataset, centre_bias)
        whole = SaliencyMap(stimulus, model, prediction, readout)
        yield _muted(whole, names, progress) if names else whole


def _muted(whole: SaliencyMap, names: Sequence[str], progress: Progress) -> SaliencyMap:
    # Explanations need SciPy, which a plain prediction should not wait for.
    from ..semantics.explaining import explainer_of

    explainer = explainer_of(whole.model, whole.prediction, whole.readout, whole.image)
    not_found = tuple(name for name in names if not explainer.finds(name, progress))
    values, readout = explainer.without(names)
    return SaliencyMap(whole.image, whole.model, Prediction(values), readout, not_found)
