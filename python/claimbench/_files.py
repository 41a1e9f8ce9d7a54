"""Data frames as files for the command, and a check that files stay as they were."""

from __future__ import annotations

import json
import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from ._command import ClaimbenchError, PathLike


class PolarsFrame(Protocol):
    def to_dicts(self) -> list[dict[str, Any]]: ...


Table = PathLike | pd.DataFrame | PolarsFrame
"""A file, a folder or zip of files, or a data frame of pandas or Polars."""


class Files:
    """What one call reads. Frames are written to a folder that lasts as long as this does."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="claimbench-"))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        self._seen: dict[Path, list[tuple[Path, int, int]]] = {}

    def add(self, table: Table) -> Path:
        if isinstance(table, str | os.PathLike):
            path = Path(table).expanduser().absolute()
        else:
            # The name must not look like a window or a seed, which the command reads from file names.
            path = self.folder / f"table{len(self._seen)}" / "data-frame.jsonl"
            path.parent.mkdir()
            with path.open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(_plain(row)) + "\n" for row in records(table))
        self._seen[path] = _state(path)
        return path

    def check_unchanged(self) -> None:
        for path, state in self._seen.items():
            if _state(path) != state:
                raise ClaimbenchError(f"{path}: it has changed since it was scored. Call score() again.")


def _state(path: Path) -> list[tuple[Path, int, int]]:
    files = (file for file in [path, *sorted(path.rglob("*"))] if file.is_file())
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def records(table: object) -> Iterator[dict[Any, Any]]:
    if isinstance(table, pd.Series):
        table = table.to_frame("prediction" if table.name is None else table.name)
    if isinstance(table, pd.DataFrame):
        if table.columns.has_duplicates:
            repeated = list(table.columns[table.columns.duplicated()])
            raise ClaimbenchError(f"The data frame has several columns named {repeated}. Keep one of each.")
        # An index may hold the ids. Plain row numbers do not, and nor does a copy of a column.
        names = table.index.names
        is_numbering = names == [None] and table.index.equals(pd.RangeIndex(len(table)))
        is_copy = all(name in table.columns for name in names)
        # Whole numbers may be the row numbers that a filter has left, so the command asks before it takes them.
        unnamed = ["(index)" if pd.api.types.is_integer_dtype(table.index) else "(key)"] if names == [None] else None
        return iter(table.reset_index(drop=is_numbering or is_copy, names=unnamed).to_dict("records"))
    if hasattr(table, "to_dicts"):
        rows: list[dict[Any, Any]] = table.to_dicts()
        return iter(rows)
    raise TypeError(f"Give a path or a data frame, not a {type(table).__name__}.")


def _plain(value: object) -> object:
    """As JSON holds it. pandas' own writer would round the numbers."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(own) for own in value]
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
        return None
    return value if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)) else str(value)


def json_lines(text: str) -> list[dict[str, Any]]:
    # splitlines() would also split at separators that JSON leaves inside a text.
    return [json.loads(line) for line in text.split("\n") if line.strip()]
