"""A data set's fixations as a table that reads back the same."""

from __future__ import annotations

import pandas as pd

from .dataset import Dataset
from .fixations import Fixations


def fixation_table(dataset: Dataset, *, times: bool = False) -> pd.DataFrame:
    """A row for each fixation: image, subject, x, y, duration_ms and the extra columns.

    The columns trial and onset_ms are there only with `times`.
    """
    joined = Fixations.join(list(dataset.fixations.values()))
    images = pd.Categorical(list(dataset.fixations)).repeat([len(found) for found in dataset.fixations.values()])
    extra = {name: column for name, column in joined.extra.items() if times or name not in ("trial", "onset_ms")}
    columns = {"image": images, "subject": joined.subject, "x": joined.x, "y": joined.y}
    return pd.DataFrame(columns | {"duration_ms": joined.duration_ms} | extra).round(6)
