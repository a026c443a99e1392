"""A model's densities in the forms that pysaliency reads, and so the MIT/Tuebingen benchmark."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..errors import UserError
from ..files import check_outputs, replacing
from ..models.base import Model
from ..models.maps import Map
from ..models.running import predict_all
from ..progress import SILENT, Progress

ENDINGS = (".hdf5", ".h5", ".zip")
_INCOMPLETE = "Nothing was written, since a submission needs every image."


def export_maps(
    model: Model,
    dataset: Dataset,
    stimuli: Sequence[Stimulus],
    path: Path,
    centre_bias: str | None = None,
    raw: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Natural-log densities at each image's size, or `raw` maps. It writes all or nothing.

    An HDF5 file has a data set under each image's name, and a zip file an .npy file. Folders are kept, as CAT2000's
    categories must be.
    """
    if path.suffix.lower() not in ENDINGS:
        raise UserError(f"Cannot tell the format of {path}. End its name in .hdf5 or .zip.")
    if dataset.problems:
        raise UserError(f"{_INCOMPLETE} {dataset.problems[0]}")
    check_outputs([path])
    keys = _keys(stimuli)

    def each() -> Iterator[tuple[PurePosixPath, Map]]:
        convert = None
        for stimulus, result in progress.track(predict_all(model, stimuli, progress), "Exporting maps", len(stimuli)):
            if isinstance(result, UserError):
                raise UserError(f"{_INCOMPLETE} {result}")
            convert = convert or (model.raw_map if raw else model.readout(dataset, centre_bias).log_density)
            yield keys[stimulus], convert(result.map, stimulus.shape)

    with replacing(path) as temporary:
        if path.suffix.lower() == ".zip":
            if len({key.with_suffix("") for key in keys.values()}) < len(keys):
                raise UserError("Two images differ only in their ending, which a zip file drops. Export to .hdf5.")
            with zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for key, values in each():
                    with archive.open(str(key.with_suffix(".npy")), "w") as member:
                        np.save(member, values)
        else:
            import h5py

            with h5py.File(temporary, "w") as file:
                for key, values in each():
                    file.create_dataset(str(key), data=values, compression=1, shuffle=True)


def _keys(stimuli: Sequence[Stimulus]) -> dict[Stimulus, PurePosixPath]:
    """Each image's path below the folder that holds them all."""
    places = [stimulus.path.absolute().parts for stimulus in stimuli]
    folders = zip(*(place[:-1] for place in places), strict=False)
    common = next((i for i, names in enumerate(folders) if len(set(names)) > 1), min(map(len, places)) - 1)
    return {s: PurePosixPath(*place[max(common, 1) :]) for s, place in zip(stimuli, places, strict=True)}
