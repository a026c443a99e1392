"""Saving the fixations and the areas' outlines as tables."""

from __future__ import annotations

from ..widgets import file_actions
from ..widgets.context import Context


def export_fixations(context: Context) -> None:
    if study := context.session.study:
        name = f"{study.dataset.name}-fixations.csv"
        file_actions.export(
            context, "Export the fixations", name, file_actions.TABLES, lambda path, _: study.export_fixations(path)
        )


def export_outlines(context: Context) -> None:
    if study := context.session.study:
        name = f"{study.dataset.name}-outlines.csv"
        file_actions.export(
            context, "Export the areas' outlines", name, file_actions.TABLES, lambda path, _: study.export_areas(path)
        )
