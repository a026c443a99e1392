"""JSON files that are lists of records."""

from __future__ import annotations

import json
import re
from typing import Any

from ...errors import UserError
from .text import Text

_GAP = re.compile(r"\s*")


def is_json(text: Text) -> bool:
    return bool(re.match(rb'\s*(\[\s*[{\[\]]|\{\s*["}])', text.data))


def records_in(text: Text, *keys: str) -> list[dict[str, Any]]:
    """None unless the file is JSON with these keys. JATOS and others join several lists in one file."""
    if not is_json(text) or not all(f'"{key}"'.encode() in text.data for key in keys):
        return []
    content, decoder = text.data.decode().strip(), json.JSONDecoder()
    records, place = [], 0
    while place < len(content):
        try:
            value, place = decoder.raw_decode(content, place)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{text} is not valid JSON: {error}.") from error
        value = value.get("trials", [value]) if isinstance(value, dict) else value
        records += [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
        place = gap.end() if (gap := _GAP.match(content, place)) else place
    return records
