"""A study with all its verbs. Each verb is written beside the others of its kind."""

from __future__ import annotations

from . import (
    adapting,
    areas,
    comparing,
    editing,
    exporting,
    keeping,
    measuring,
    predicting,
    reports,
    scanpaths,
    scoring,
)
from .study_data import StudyData


class Study(StudyData):
    """Images, the gaze recorded on them, and your work on both. `open_study` returns one.

    Every verb that takes `progress` shows bars while it runs, and stops on Ctrl-C. `progress=False` shows nothing, and
    a `Progress` of your own can cancel the call from another thread.
    """

    add = editing.add
    import_again = editing.import_again
    set_px_per_degree = editing.set_px_per_degree
    accept_new_sizes = editing.accept_new_sizes
    exclude = editing.exclude
    readmit = editing.readmit
    keep_columns = editing.keep_columns

    save = keeping.save
    close = keeping.close
    restore = keeping.restore
    relink = keeping.relink
    share = keeping.share

    export_fixations = exporting.export_fixations
    export_areas = exporting.export_areas
    to_pymovements = exporting.to_pymovements

    predict = predicting.predict_each
    save_maps = predicting.save_each
    export_maps = predicting.export_maps
    simulate = scanpaths.simulate_each

    evaluate = scoring.evaluate
    adapt = adapting.adapt

    find_areas = areas.find_areas
    set_area_rule = areas.set_area_rule
    measure_areas = areas.measure_areas
    measure_areas_by = areas.measure_areas_by
    quality = measuring.quality
    correct_offsets = measuring.correct_offsets
    undo_corrections = measuring.undo_corrections
    measure_trials = measuring.measure_trials
    area_names = comparing.area_names
    compare = comparing.compare

    report = reports.report
