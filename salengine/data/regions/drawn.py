"""Areas of interest as regions, each labelled with its name."""

from __future__ import annotations

from ...errors import UserError
from ...progress import SILENT, Progress
from ..areas import Area
from ..dataset import Dataset
from ..images import Stimulus
from .region import Region
from .source import RegionSource, Skipped, digest_if_readable, fingerprint_of


def as_region(area: Area) -> Region:
    outlines = () if area.shape == "rectangle" else (tuple(map(tuple, area.outline().tolist())),)
    return Region(area.name, area.box, outlines)


class DrawnRegions(RegionSource):
    """Those of a data set's images that have areas."""

    def __init__(self, dataset: Dataset, progress: Progress = SILENT):
        self._areas = dataset.areas
        drawn_on = [stimulus for stimulus in dataset.stimuli if dataset.areas.get(stimulus.name)]
        digests = {
            stimulus: digest_if_readable(stimulus.path) for stimulus in progress.track(drawn_on, "Checking images")
        }
        self._stimuli = [stimulus for stimulus in drawn_on if digests[stimulus]]
        self.skipped = sum((Skipped(broken=1, examples=(s.name,)) for s in drawn_on if not digests[s]), Skipped())
        if not self._stimuli:
            raise UserError(f"No readable image of {dataset.name} has areas of interest. Draw some in Explore.")
        self.fingerprint = fingerprint_of((s.name, digests[s], self._areas[s.name]) for s in self._stimuli)

    def __len__(self) -> int:
        return len(self._stimuli)

    def stimulus(self, index: int) -> Stimulus:
        return self._stimuli[index]

    def regions(self, index: int, progress: Progress = SILENT) -> tuple[Region, ...]:
        return tuple(map(as_region, self._areas[self._stimuli[index].name]))
