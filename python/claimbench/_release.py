"""A release's claims, and the prompts for them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import pandas as pd

from ._command import PathLike, flags, run, warn
from ._files import Files, Table, json_lines

if TYPE_CHECKING:
    from typing_extensions import Unpack

Where = str | Sequence[str] | Mapping[str, object]
"""Such as `"language=en"` or `{"language": ["en", "es"]}`."""


class GoldColumns(TypedDict, total=False):
    """The columns of a table of gold labels, where their names do not tell."""

    gold_id: str
    gold_claim: str
    gold_label: str
    gold_cluster: str


@dataclass(frozen=True, eq=False)
class Release(os.PathLike[str]):
    """A benchmark's claims and their gold. Changing `claims` changes no score."""

    id: str
    protocol: str
    revision: str | None
    claims: pd.DataFrame = field(repr=False)
    """A row for each claim. Show a model its `text` and `date` only, since the rest may tell the gold."""
    manifest: dict[str, Any] = field(repr=False)
    path: Path
    columns: GoldColumns = field(repr=False)
    _files: Files = field(repr=False)

    def __fspath__(self) -> str:
        return str(self.path)


def load(release: Table, **columns: Unpack[GoldColumns]) -> Release:
    """Opens whatever `claimbench score` takes as a release, or a data frame of claims and labels."""
    files = Files()
    path = files.add(release)
    rows = json_lines(run("export", "--as=jsonl", *flags({**gold_columns(release), **columns}), "--", path))
    header = json.loads(rows[0].pop("claimbench"))
    for row in rows:
        for mode in ("cls", "inf"):
            if isinstance(row.get(mode), dict):
                row.update({f"{mode}.{window}": label for window, label in row.pop(mode).items()})
    claims = pd.DataFrame(rows).drop(columns="canary")
    claims["date"] = pd.to_datetime(claims["date"])
    manifest = header["manifest"]
    for notice in manifest["notices"]:
        warn(notice)
    return Release(manifest["id"], manifest["protocol"], header["revision"], claims, manifest, path, columns, files)


def gold_columns(release: object) -> GoldColumns:
    return release.columns if isinstance(release, Release) else {}


def demo(folder: PathLike = "local/releases") -> Path:
    """Writes the fictional demo's releases to a folder, and gives that folder."""
    run("demo", f"--out={os.fspath(folder)}", warns=False)
    return Path(folder)


class PromptOptions(TypedDict, total=False):
    """The flags of `claimbench prompts`."""

    where: Where | None
    window: str | Sequence[str] | None
    variant: str | Sequence[str] | None
    by_property: bool
    limit: int | None
    seed: int
    media: PathLike | Sequence[PathLike] | None
    allow_missing_media: bool
    reasoning: bool
    max_tokens: int | None


def prompts(release: Table, **options: Unpack[PromptOptions]) -> pd.DataFrame:
    """A row for each prompt, without gold. With a column `response` added, the frame is a run."""
    return pd.DataFrame(prompt_rows(release, options))


def prompt_rows(release: Table, options: PromptOptions) -> list[dict[str, Any]]:
    files = Files()
    return json_lines(run("prompts", *flags(options), "--", portable(release, files)))


def portable(release: Table, files: Files) -> Path:
    """For a command that has no flags to name the gold's columns."""
    path = files.add(release)
    if not gold_columns(release):
        return path
    exported = files.folder / "release.jsonl"
    run("export", "--as=jsonl", f"--out={exported}", *flags(gold_columns(release)), "--", path)
    return exported
