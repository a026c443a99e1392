"""What every result of the public API can do."""

from __future__ import annotations

import base64
import html
import io
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SHOWN_ROWS = 12
_PLOT_DPI = 150


class Result(ABC):
    """A result prints a short summary, shows itself in a notebook, and gives a table and a figure.

    A dataclass that derives from it takes `repr=False`, so that the summary is what a prompt shows.
    """

    @abstractmethod
    def summary(self) -> str:
        """A few lines of plain text."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The figures as a tidy pandas table."""

    @abstractmethod
    def draw(self, width_mm: float) -> Figure:
        """Lay out the figure with `salengine.figures`. Call `plot`, which sets the fonts and the style for it."""

    def plot(self, path: Path | str | None = None, *, width_mm: float = 183.0) -> Figure:
        """A matplotlib figure, which a notebook shows. With a `path` it is also saved, as SVG, PDF or PNG."""
        from .figures.drawing import Drawing

        drawing = Drawing(self.draw)
        if path:
            drawing.save(Path(path), width_mm)
        with drawing.drawn(width_mm) as figure:
            figure.set_dpi(_PLOT_DPI)
            return figure

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, max_rows=_SHOWN_ROWS, float_format="{:.3f}".format, na_rep="")
        return self._summary_html() + table

    def _summary_html(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self.summary())}</pre>'

    def _plot_html(self) -> str:
        """For a result that is best seen as a picture."""
        file = io.BytesIO()
        self.plot().savefig(file, format="png")
        return f'<img alt="" src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}">'
