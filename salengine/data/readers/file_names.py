"""What a file's name says about the gaze in it. This module is light enough to import before any file is read."""

from __future__ import annotations

import re
from collections.abc import Container
from pathlib import Path

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
TEXT_SUFFIXES = (*TABLE_SUFFIXES, ".txt", ".asc", ".json")
FIXATION_SUFFIXES = (*TEXT_SUFFIXES, ".mat", ".hdf5", ".h5", ".zip", *(f"{one}.gz" for one in TEXT_SUFFIXES))

_AS_CSV = "Save it as CSV from the program that wrote it."
CLOSED_FORMATS = {
    ".edf": "is EyeLink's binary format. Convert it to .asc with SR Research's edf2asc (EDF Converter).",
    ".idf": "is SMI's binary format. Convert it to text with SMI's IDF Converter, or export it from BeGaze.",
    ".plof": "is Tobii Pro Lab's own format. Open it in Pro Lab, and make a Data export as TSV.",
    ".tsp": "is a Tobii Studio project. Open it in Tobii Studio, and make a Data export as TSV.",
    ".pldata": "is a Pupil Core recording. Open it in Pupil Player, and export it with the Surface Tracker.",
    ".evs": "is a Data Viewer session. Open it in EyeLink Data Viewer, and save a fixation report.",
    ".dvz": "is a Data Viewer session. Open it in EyeLink Data Viewer, and save a fixation report.",
    ".psydat": "is PsychoPy's own data file, which holds no gaze. Use the .hdf5 file that ioHub saved beside it.",
    ".xdf": "is a Lab Streaming Layer recording. Save its gaze stream as CSV with pyxdf.",
    **dict.fromkeys((".pkl", ".pickle"), f"is a Python pickle, which is unsafe to open. {_AS_CSV}"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "is in R's own format. Save it with write.csv."),
    **dict.fromkeys((".sav", ".parquet", ".feather", ".jasp", ".dta"), f"is a binary table. {_AS_CSV}"),
}
"""By ending: the rest of a sentence that begins with the file, and the way to convert it."""

# An export often has several files for one recording. Each pattern fits one that is not read by itself, and gives the
# name of the file that makes it needless: fixations in place of their samples, or the file whose reader opens it.
_COMPANIONS = {
    r"(.*)_all_gaze(\..+)": r"\1_fixations\2",
    r"gaze_positions_on_surface(.*)": r"fixations_on_surface\1",
    r"(?:gaze|sections)\.csv": "fixations.csv",
    r"(sub-.+_recording-eye)[2-9](_physio\.tsv(?:\.gz)?)": r"\g<1>1\2",
    r"(sub-.+)_events\.tsv": r"\1_recording-eye1_physio.tsv.gz",
    r"(sub-.+_physio)events\.tsv\.gz": r"\1.tsv.gz",
}


def unpacked_name(name: str) -> str:
    return re.sub(r"(?<=.)\.(gz|zip)$", "", name, flags=re.IGNORECASE)


def is_companion(path: Path, others: Container[Path]) -> bool:
    """Whether another file holds the same recording, and is the one to read."""
    fits = ((re.fullmatch(pattern, path.name), main) for pattern, main in _COMPANIONS.items())
    return any(found and path.with_name(found.expand(main)) in others for found, main in fits)
