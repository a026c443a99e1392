"""The workspaces, in the order of their tabs."""

from __future__ import annotations

from .compare.workspace import Compare
from .explore.workspace import Explore
from .rank.workspace import Rank
from .report.workspace import Report
from .semantics.workspace import Semantics
from .widgets.workspace import Workspace

WORKSPACES: dict[str, type[Workspace]] = {
    "Explore": Explore,
    "Rank": Rank,
    "Semantics": Semantics,
    "Compare": Compare,
    "Report": Report,
}
