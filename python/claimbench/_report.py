"""`claimbench score`."""

from __future__ import annotations

import datetime
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ._command import ClaimbenchError, PathLike, flags, run
from ._files import Files, Table
from ._notebook import framed
from ._release import GoldColumns, Where, gold_columns

if TYPE_CHECKING:
    from typing_extensions import Unpack

Runs = Mapping[str, Table] | list[PathLike] | Table
ForRuns = str | Mapping[str, str]
"""One value for all runs, or a dict by their names."""

ESTIMATE = ["value", "low", "high"]
COMPARISON = ["a", "b", "metric", "difference", "low", "high", "p", "p_uncorrected", "clusters"]
POWER = ["detectable", "claims_needed"]


class ScoreOptions(GoldColumns, total=False):
    """The flags of `claimbench score`. `run_table` is its `--runs`."""

    missing: Literal["penalize", "skip"]
    resamples: int
    seed: int
    by: str | Sequence[str]
    slice_intervals: bool
    where: Where | None
    cutoff: str | datetime.date | Mapping[str, str | datetime.date]
    run_table: Table
    metrics: str | Sequence[str]
    compare: str | Sequence[str]
    reference: str
    evidence_scores: Table | Mapping[str, Table]
    evidence_threshold: float
    id_column: ForRuns
    by_position: bool
    answer_column: ForRuns
    evidence_column: ForRuns
    scale: ForRuns
    window: ForRuns
    model: ForRuns


class Report:
    """The figures of some runs. Fractions are not rounded, and what is undefined is NaN."""

    def __init__(self, options: list[str], operands: list[str], files: Files) -> None:
        self._options, self._operands, self._files = options, operands, files
        self.json: dict[str, Any] = json.loads(self._run("--json", warns=True))
        """What `claimbench score --json` prints."""

    def _run(self, *more: str, warns: bool = False) -> str:
        self._files.check_unchanged()
        return run("score", *self._options, *more, "--", *self._operands, warns=warns)

    def _estimates(self, key: str, owner: str, figures: list[str]) -> pd.DataFrame:
        rows = [
            {owner: own["name"], "metric": metric, **estimate}
            for own in self.json[key]
            for metric, estimate in own["metrics"].items()
        ]
        return _frame(rows, [owner, "metric"], figures)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """`run`, `metric`, `value`, and the 95% interval's `low` and `high`."""
        return self._estimates("runs", "run", ESTIMATE)

    @cached_property
    def systems(self) -> pd.DataFrame:
        """The same for each system, which is a run with its repeats, and their `sd`."""
        return self._estimates("systems", "system", [*ESTIMATE, "sd"])

    @cached_property
    def baselines(self) -> pd.DataFrame:
        """The same for always giving one answer."""
        return self._estimates("baselines", "run", ESTIMATE)

    @cached_property
    def slices(self) -> pd.DataFrame:
        """The metrics for each `slice` of each `field` that `by` names."""
        rows = [
            {"run": own["name"], "field": field, "slice": part["value"], "claims": part["claims"], "metric": metric}
            | estimate
            for own in self.json["runs"]
            for field, parts in own.get("slices", {}).items()
            for part in parts
            for metric, estimate in part["metrics"].items()
        ]
        return _frame(rows, ["run", "field", "slice", "claims", "metric"], ESTIMATE)

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """For each `run`, how many answers were `expected`, `answered`, `missing`, `failed` and so on."""
        return pd.DataFrame({"run": own["name"], **own["coverage"]} for own in self.json["runs"])

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A paired test for each two runs. `difference` is `a` minus `b`, and `p` is after Holm's correction."""
        return _frame(self.json["comparisons"], COMPARISON[:3], COMPARISON[3:] + POWER)

    @cached_property
    def system_comparisons(self) -> pd.DataFrame:
        """The same between systems. With repeats, report these."""
        return _frame(self.json["system_comparisons"], COMPARISON[:3], COMPARISON[3:] + POWER)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row for each expected answer, beside its gold."""
        path = self._files.folder / "answers.csv"
        self._run("--json", f"--per-claim={path}")
        answers = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
        # The file guards its cells against spreadsheets.
        answers = answers.replace(r"^'(?=\s*[-=+@]|[\t\r])", "", regex=True)
        scale = ["answer", "gold"] if self.json["release"]["protocol"] == "veritas" else []
        for column in [*scale, "squared_error", "confidence", "evidence_score"]:
            answers[column] = answers[column].astype(float)
        for column in ("correct", "leaked"):
            answers[column] = answers[column].map({"true": True, "false": False}).astype("boolean")
        answers["date"] = pd.to_datetime(answers["date"])
        return answers

    def paper(self, folder: PathLike) -> Path:
        """Writes a paper's tables, figures and paragraph of method, and gives their folder."""
        self._run("--json", f"--paper={Path(folder)}", warns=True)
        return Path(folder)

    def render(self, form: Literal["text", "markdown", "latex", "html", "csv"], *, details: bool = False) -> str:
        """The report as the command prints it."""
        return self._run(f"--format={form}", *flags({"details": details}))

    def __repr__(self) -> str:
        return self.render("text")

    def _repr_html_(self) -> str:
        return framed(self.render("html"), "Results")


def _frame(rows: list[dict[str, Any]], names: list[str], figures: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=names + figures).astype(dict.fromkeys(figures, float))


def score(release: Table, runs: Runs, **options: Unpack[ScoreOptions]) -> Report:
    """Scores runs on a release: a dict of frames or paths by name, a list of paths, or a single frame or path.

    Raises `Question` where a file leaves something open, and `ClaimbenchError` for other unusable input.
    """
    if unknown := set(options) - ScoreOptions.__optional_keys__:
        raise TypeError(f"score() has no option {sorted(unknown)}. It has {sorted(ScoreOptions.__optional_keys__)}.")
    files = Files()
    given: dict[str, object] = {**gold_columns(release), **options}
    if (table := options.get("run_table")) is not None:
        del given["run_table"]
        given["runs"] = files.add(table)
    if isinstance(scores := options.get("evidence_scores"), Mapping):
        given["evidence_scores"] = {name: files.add(own) for name, own in scores.items()}
    elif scores is not None:
        given["evidence_scores"] = files.add(scores)
    return Report(flags(given), [str(files.add(release)), *_operands(runs, files)], files)


def _operands(runs: Runs, files: Files) -> list[str]:
    if isinstance(runs, Mapping):
        if unfit := [name for name in runs if name == "" or "=" in str(name)]:
            raise ClaimbenchError(f"{unfit[0]!r} cannot name a run. Give a name without '='.")
        return [f"{name}={files.add(table)}" for name, table in runs.items()]
    if isinstance(runs, list):
        if any(hasattr(table, "columns") for table in runs):
            raise TypeError("Data frames need names. Give the runs as a dict.")
        return [str(files.add(path)) for path in runs]
    return [("run=" if hasattr(runs, "shape") else "") + str(files.add(runs))]
