"""A study with all its verbs. Each verb is written beside the others of its kind."""

from __future__ import annotations

from . import predicting, reports, scoring
from .study_data import StudyData


class Study(StudyData):
    """Images, the gaze recorded on them, and your work on both. `open_study` returns one.

    Every verb that takes `progress` shows bars while it runs, and stops on Ctrl-C. `progress=False` shows nothing, and
    a `Progress` of your own can cancel the call from another thread.
    """

    predict = predicting.predict_each
    save_maps = predicting.save_each
    export_maps = predicting.export_maps

    evaluate = scoring.evaluate

    report = reports.report
