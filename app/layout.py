"""Which workspaces, panels and tools the window has. A new one is a class and a line here."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .areas.panel import AreasPanel, AreaTools
from .compare.workspace import Compare
from .explore.designs import Designs
from .explore.panels import LayersPanel, NotesPanel, ScoresPanel, TagsPanel, ViewportPanel
from .explore.workspace import Explore
from .gaze.order_panel import OrderPanel
from .gaze.replay import ReplayBar
from .quality.workspace import QualityView
from .rank.workspace import Rank
from .report.workspace import Report
from .semantics.explain_panel import ExplainPanel
from .semantics.workspace import Semantics
from .widgets.context import Context
from .widgets.workspace import Workspace

PANELS = (AreasPanel, ViewportPanel, LayersPanel, OrderPanel, ExplainPanel, ScoresPanel, TagsPanel, NotesPanel)
"""Explore's inspector, from the top."""

TOOLS_ABOVE_IMAGE = (AreaTools,)
TOOLS_BELOW_IMAGE = (ReplayBar,)

WORKSPACES: dict[str, Callable[[Context], Workspace]] = {
    "Explore": partial(Explore, panels=PANELS, tools_above=TOOLS_ABOVE_IMAGE, tools_below=TOOLS_BELOW_IMAGE),
    "Rank": Rank,
    "Semantics": Semantics,
    "Compare": Compare,
    "Report": Report,
    "Quality": QualityView,
    "Designs": Designs,
}
"""In the order of their tabs."""
