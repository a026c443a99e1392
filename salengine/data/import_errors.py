"""Why an import stops, where a setting would let it go on."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..errors import UserError

_SETTING = re.compile(r"\{(\w+)(?::([^}]*))?\}")
_OPTIONS = {"screen": "--screen WxH", "image": "--on-image NAME"}


class SettingNeeded(UserError):
    """The file is ambiguous, or lacks something that the user can supply.

    The remedy names fields of `ImportSettings` in braces, with a value after a colon: "Give {units:percent}." For
    `columns`, the value is a role, and "valid=" says to ignore that column. The message words them as options of the
    command line, and the window words them as its fields.
    """

    def __init__(self, cause: str, remedy: str = ""):
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return self.worded(_as_option)

    @property
    def settings(self) -> tuple[str, ...]:
        """The fields that the remedy names, the likeliest first."""
        return tuple(dict.fromkeys(name for name, _ in _SETTING.findall(self.remedy)))

    def worded(self, name_setting: Callable[[str, str], str]) -> str:
        """The message, given a function from a field and its value, which may be empty, to words."""
        remedy = _SETTING.sub(lambda found: name_setting(found[1], found[2] or ""), self.remedy)
        return f"{self.cause} {remedy}".strip()


class UnknownFormat(SettingNeeded):
    """The file holds no gaze that a reader knows. `header` has its columns, if it seems to be a table."""

    def __init__(self, cause: str, remedy: str = "", header: tuple[str, ...] = ()):
        super().__init__(cause, remedy)
        self.header = header


def _as_option(setting: str, value: str) -> str:
    if setting == "columns":
        return f"--column {value}" if "=" in value else f"--column {value}=NAME"
    option = f"--{setting.replace('_', '-')}"
    return f"{option} {value}" if value else _OPTIONS.get(setting, option)
