"""The encoding of a text file that a person, a spreadsheet or an eye tracker saved."""

from __future__ import annotations

from pathlib import Path

import charset_normalizer

from ..errors import UserError

# Short texts fit many code pages equally well, and a free choice among them garbles accents.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def encoding_of(data: bytes, path: Path) -> str:
    fitting = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    # Text in a code page is never valid UTF-8 by chance, though it may score better as language.
    utf_8 = (match for match in fitting if match.encoding == "utf_8" and b"\0" not in data[:4096])
    if (best := next(utf_8, fitting.best())) is None:
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return best.encoding


def read_lines(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    return data.decode(encoding_of(data, path)).removeprefix("\ufeff").splitlines()
