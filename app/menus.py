"""The menus, as data. A new menu action is one `Command` here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QMenu

from .areas import actions as areas
from .areas.contact_sheet import ContactSheet
from .areas.dialogs import FindDialog, RuleDialog
from .areas.panel import AreaTools
from .explore.workspace import Explore
from .gaze.order_panel import OrderPanel
from .gaze.replay import ReplayBar
from .gaze.scale_dialog import ScaleDialog
from .importing import export_actions
from .importing.dialog import open_import
from .importing.download_dialog import DownloadDialog
from .layout import WORKSPACES
from .models import actions as models
from .rank.images import Images
from .state.area_store import SELECT
from .state.layers import PathLayer
from .study import actions as studies
from .study.dialogs import RestoreDialog, ShareDialog
from .support import help
from .widgets import file_actions
from .widgets.canvas import Canvas
from .widgets.context import Context
from .widgets.jobs_panel import JobsPanel
from .widgets.settings_dialog import open_settings
from .widgets.workspace import Workspace


@dataclass(frozen=True)
class Command:
    title: str
    run: Callable[[Context], object]
    keys: str = ""
    """Several are separated by "; "."""
    needs: Callable[[Context], object] = lambda context: True
    """The command is enabled while this is true."""


@dataclass(frozen=True)
class Listing:
    """A submenu that is filled whenever it opens."""

    title: str
    fill: Callable[[Context, QMenu], object]


def _has_data(context: Context) -> object:
    return context.session.dataset


def _has_fixations(context: Context) -> object:
    return context.session.dataset and context.session.dataset.fixations


def _has_view(context: Context) -> object:
    return context.viewer()


def _shows_areas(context: Context) -> bool:
    """Undo acts on areas, so elsewhere it would change what the user cannot see."""
    return context.find(AreaTools).isVisible()


def _in_explore(run: Callable[[Context], object]) -> Callable[[Context], None]:
    """Turn to Explore first, where the command's effect shows."""

    def turn_and_run(context: Context) -> None:
        context.show_workspace("Explore")
        run(context)

    return turn_and_run


def _on_canvas(run: Callable[[Canvas], object]) -> Callable[[Context], object]:
    return lambda context: (viewer := context.viewer()) and run(viewer.canvas)


def _focus_search(context: Context) -> None:
    for workspace in context.window.findChildren(Workspace):
        if workspace.isVisible() and workspace.search:
            workspace.search.setFocus()
            workspace.search.selectAll()


def _workspace(name: str, key: str) -> Command:
    return Command(name, lambda c: c.show_workspace(name), key, _has_data)


def _layer(name: str, key: str) -> Command:
    def present(context: Context) -> bool:
        return context.session.scene is not None and any(layer.name == name for layer in context.session.scene.layers)

    return Command(f"Toggle {name.lower()}", lambda c: c.session.toggle_layer(name), key, present)


def _tool(title: str, name: str, key: str) -> Command:
    return Command(title, _in_explore(lambda c: c.find(AreaTools).toggle(name)), key, _has_data)


def _has_areas(context: Context) -> object:
    return context.session.areas.by_image and context.session.dataset


def _has_own_areas(context: Context) -> object:
    return context.session.selected and context.session.areas.on(context.session.selected.name)


def _can_export_areas(context: Context) -> object:
    """Scoring may yet change the densities."""
    return context.session.areas.by_image and not (context.session.scoring and context.session.scoring.active)


def _has_looked_at_areas(context: Context) -> object:
    return context.session.areas.by_image and context.session.dataset and context.session.dataset.fixations


def _has_earlier_state(context: Context) -> object:
    study = context.session.autosave.study
    return study and study.writable and study.earlier


def _has_map(context: Context) -> object:
    return context.session.scene and context.session.scene.static_map


def _has_scanpaths(context: Context) -> object:
    return context.session.scene and any(isinstance(layer, PathLayer) for layer in context.session.scene.layers)


SEPARATOR = None
MENUS: dict[str, tuple[Command | Listing | None, ...]] = {
    "&File": (
        Command("&Add images or fixations…", file_actions.add_files, "Ctrl+O"),
        Command("&Open folder…", file_actions.open_folder, "Ctrl+Shift+O"),
        Command("&Import fixations…", open_import, "Ctrl+I"),
        Command("&Download a data set…", lambda c: DownloadDialog(c).open()),
        Command("Open sa&mples", lambda c: c.session.opener.open_samples()),
        SEPARATOR,
        Command("Open st&udy…", studies.open_study),
        Listing("&Recent studies", studies.list_recent),
        Command("Save stud&y as…", studies.save_as, "Ctrl+Shift+S", _has_data),
        Command("Re&link missing images…", studies.relink, needs=lambda c: c.session.autosave.missing_images),
        Command("Restore an earlier st&ate…", lambda c: RestoreDialog(c).open(), needs=_has_earlier_state),
        Command("E&xport for sharing…", lambda c: ShareDialog(c).open(), needs=_has_data),
        Command("&Close all", lambda c: c.session.opener.close_all(), "Ctrl+W", lambda c: c.session.data.imported),
        SEPARATOR,
        Command("&Save view…", file_actions.save_view, "Ctrl+S", _has_view),
        Command("Export &fixations…", export_actions.export_fixations, needs=_has_fixations),
        Command("&Export table…", lambda c: c.find(Images).export(), "Ctrl+E", lambda c: c.session.ranking),
        SEPARATOR,
        Command("Se&ttings…", open_settings, "Ctrl+,"),
        Command("&Quit", lambda c: c.window.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Command(
            "&Undo",
            lambda c: c.session.areas.undo(),
            "Ctrl+Z",
            lambda c: _shows_areas(c) and c.session.areas.undo_stack,
        ),
        Command(
            "&Redo",
            lambda c: c.session.areas.redo(),
            "Ctrl+Shift+Z; Ctrl+Y",
            lambda c: _shows_areas(c) and c.session.areas.redo_stack,
        ),
        SEPARATOR,
        Command("&Copy view", file_actions.copy_view, "Ctrl+Shift+C", _has_view),
        Command("&Paste", file_actions.paste, "Ctrl+V"),
        Command("Re&move this image", file_actions.remove_image, needs=_has_data),
        Command("&Find", _focus_search, "Ctrl+F", _has_data),
        SEPARATOR,
        Command("Pixels per &degree…", lambda c: ScaleDialog(c.session, c.window).open(), needs=_has_data),
    ),
    "&View": (
        *(_workspace(name, f"Ctrl+{number}") for number, name in enumerate(WORKSPACES, 1)),
        SEPARATOR,
        Command("&Next image", lambda c: c.session.step(1), "Ctrl+]", _has_data),
        Command("&Previous image", lambda c: c.session.step(-1), "Ctrl+[", _has_data),
        SEPARATOR,
        Command("Zoom &in", _on_canvas(lambda canvas: canvas.zoom(1.4)), "Ctrl++; Ctrl+=", _has_view),
        Command("Zoom &out", _on_canvas(lambda canvas: canvas.zoom(1 / 1.4)), "Ctrl+-", _has_view),
        Command("&Fit", _on_canvas(Canvas.fit), "Ctrl+0", _has_view),
        SEPARATOR,
        _layer("Density", "D"),
        _layer("Contours", "C"),
        _layer("Fixations", "F"),
        _layer("Viewers' heat map", "H"),
        _layer("Boxes", "X"),
        _layer("Scanpaths", "S"),
        Command("&Replay", _in_explore(lambda c: c.find(ReplayBar).play()), "Shift+S", _has_scanpaths),
        Command(
            "Toggle simulated viewers", _in_explore(lambda c: c.find(OrderPanel).simulated.toggle()), "M", _has_map
        ),
        Command("Click a pat&h", _in_explore(lambda c: c.find(OrderPanel).clicking.toggle()), "N", _has_map),
        Command("&Side by side", _in_explore(lambda c: c.find(Explore).pair.toggle()), "B", _has_data),
        SEPARATOR,
        Command("&Jobs", lambda c: c.find(JobsPanel).toggle.toggle(), "Ctrl+J"),
    ),
    "&Areas": (
        Command("&Find areas…", lambda c: FindDialog(c).open(), "Ctrl+Shift+F", _has_data),
        Command("Review on a contact s&heet…", lambda c: ContactSheet(c).show(), needs=_has_areas),
        Command("Mar&gin and overlaps…", lambda c: RuleDialog(c).open(), needs=_has_data),
        SEPARATOR,
        _tool("Draw a &rectangle", "rectangle", "R"),
        _tool("Draw an &ellipse", "ellipse", "E"),
        _tool("Draw a &polygon", "polygon", "P"),
        _tool("&Move and reshape", SELECT, "V"),
        SEPARATOR,
        Command("Re&name", _in_explore(lambda c: c.find(AreaTools).rename()), "F2", lambda c: c.session.areas.chosen),
        Command(
            "&Delete", _in_explore(lambda c: c.session.areas.delete_chosen()), needs=lambda c: c.session.areas.chosen
        ),
        Command("&Copy to all images of this size", _in_explore(areas.copy_to_all), needs=_has_own_areas),
        Command("&Show or hide", lambda c: c.session.areas.toggle(), "A", lambda c: c.session.areas.by_image),
        SEPARATOR,
        Command("&Import a table…", _in_explore(areas.import_areas), needs=_has_data),
        Command("Export &outlines…", export_actions.export_outlines, needs=lambda c: c.session.areas.by_image),
        Command("E&xport with measures…", areas.export_areas, needs=_can_export_areas),
        Command("Export by &viewer…", areas.export_by_viewer, needs=_has_looked_at_areas),
    ),
    "&Model": (
        Command("&Run again", lambda c: c.session.refresh(), "Ctrl+R", _has_data),
        SEPARATOR,
        Command("&Train a model…", models.train, "Ctrl+T"),
        Command("&Adapt to my data…", models.adapt, needs=_has_fixations),
        Command("A&lign with concepts…", models.align),
        SEPARATOR,
        Command("&Manage models…", models.manage, "Ctrl+M"),
    ),
    "&Help": (
        Command("What the &measures mean", help.explain_measures, "F1"),
        Command("&Check this computer", help.check_computer),
        Command("Show the &log", help.show_log),
    ),
}
