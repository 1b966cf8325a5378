"""Manifests in JSON, as NeMo, Hugging Face, SpeechBrain and lhotse write them."""

import json
import re
from pathlib import Path
from typing import Any

from isoword.errors import IsowordError
from isoword.tables.reading import TableRow, read_text

Record = tuple[int, dict[str, Any]]
"""A line number, from 1, and the object that starts there. Its numbers are text, as they were written."""

BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


def is_manifest(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson"))


def read_records(path: Path) -> list[Record]:
    """The objects of a file that has one a line, or one list of them, or one object of them by id."""
    text, decoder = read_text(path), json.JSONDecoder(parse_float=str, parse_int=str)
    records, line, start, end = [], 1, 0, 0
    while (gap := BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise IsowordError(f"{path}:{error.lineno}: this isn't JSON: {error.msg}") from None
        except RecursionError:
            record = None
        if not isinstance(record, dict):
            raise IsowordError(f"{path}:{line}: expected an object for each utterance")
        records.append((line, record))
    if not records:
        raise IsowordError(f"{path}: this manifest is empty")
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise IsowordError(f"{path}:{line}: this list is cut off")
    if len(records) == 1 and all(isinstance(value, dict) for value in records[0][1].values()):
        return _by_id(text, records[0][1])
    return records


def as_rows(records: list[Record]) -> list[TableRow]:
    """The records as a table, under a header of all their keys."""
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [(line, [_cell(record.get(key)) for key in keys]) for line, record in records]
    return [(1, keys), *rows]


def _by_id(text: str, records: dict[str, dict[str, Any]]) -> list[Record]:
    numbered, line, position = [], 1, 0
    for key, record in records.items():
        found = max(text.find(json.dumps(key, ensure_ascii=False), position), position)
        line, position = line + text.count("\n", position, found), found
        numbered.append((line, record))
    return numbered


def _cell(value: object) -> str:
    if isinstance(value, dict) and "path" in value:  # Hugging Face's audio
        value = value["path"]
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None or isinstance(value, str):
        return (value or "").strip()
    return json.dumps(value, ensure_ascii=False)
