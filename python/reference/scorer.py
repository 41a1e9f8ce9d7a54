"""Scores runs on a sample of samples.py, as a researcher would with pandas, scikit-learn and NumPy.

The values are scikit-learn's. The intervals come from one set of resamples that all runs share.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import metrics

Array = NDArray[Any]
Estimates = dict[str, dict[str, float]]

STEPS = {"rather uncertain": 1, "rather certain": 2, "certain": 3}
INTEGRITY = {"Unknown": 0.0} | {
    f"{side} ({certainty})": sign * steps / 3
    for side, sign in [("Compromised", -1), ("Intact", 1)]
    for certainty, steps in STEPS.items()
}
EDGES = {"accuracy_3": [1 / 3], "accuracy_3_coarse": [1 / 2], "accuracy_7": [1 / 6, 1 / 2, 5 / 6]}
VERDICTS = {"real": 0, "fake": 1, "ambiguous": 2}
NO_VERDICT = len(VERDICTS)
WINDOWS = {"before": "-3", "during": "0", "after": "+3"}
RESAMPLES_AT_ONCE = 100


@dataclass
class Scored:
    values: dict[str, float]
    sums: Array
    """A row for each cluster of claims."""
    from_totals: Callable[[Array], dict[str, Array]]
    """The metrics of each row of resampled sums."""


def classes(scores: Array, edges: Sequence[float]) -> Array:
    """Counted from Unknown, and 99 without an answer. An edge belongs to the class nearer 0."""
    steps = np.searchsorted(np.asarray(edges) + 1e-9, np.abs(scores))
    return np.where(np.isnan(scores), 99, np.where(scores < 0, -steps, steps))


def veritas(gold: pd.Series[float], run: pd.DataFrame, skip: bool) -> Scored:
    given = run.set_index("claim_id")["verdict"]
    numbers = given if pd.api.types.is_numeric_dtype(given) else given.map(INTEGRITY)
    truth, answers = gold.to_numpy(), numbers.reindex(gold.index).to_numpy(float)
    counted = ~np.isnan(answers) if skip else np.full(len(truth), True)
    guesses = np.nan_to_num(answers)
    values = {
        "mse": metrics.mean_squared_error(truth[counted], guesses[counted]),
        "mae": metrics.mean_absolute_error(truth[counted], guesses[counted]),
        "bias": (guesses - truth)[counted].mean(),
    }
    columns = [(guesses - truth) ** 2, np.abs(guesses - truth), guesses - truth]
    for key, edges in EDGES.items():
        right, said = classes(truth, edges), classes(answers, edges)
        values[key] = metrics.accuracy_score(right[counted], said[counted])
        columns.append(right == said)
    sums = np.column_stack([*columns, np.ones(len(truth))]) * counted[:, None]
    return Scored(values, sums, lambda totals: {key: totals[:, at] / totals[:, -1] for at, key in enumerate(values)})


def with_summaries(parts: dict[str, Any]) -> dict[str, Any]:
    gap = parts["inf.before.accuracy"] - parts["cls.before.accuracy"]
    return parts | {"overall": sum(parts.values()) / len(parts), "reasoning_gap": gap}


def livefact(golds: dict[str, pd.DataFrame], run: pd.DataFrame, skip: bool) -> Scored:
    values, matrices = {}, []
    of_shift: dict[str, float] = {}
    for setting, gold in golds.items():
        in_window = run[run["window"] == int(WINDOWS[setting.split(".")[1]])].set_index("claim_id")
        original, shifted = (
            in_window["prediction"][in_window["variant"] == variant].map(VERDICTS).reindex(gold.index)
            for variant in ("original", "shifted")
        )
        right, said = gold["label"].map(VERDICTS).to_numpy(int), original.fillna(NO_VERDICT).to_numpy(int)
        counted = said != NO_VERDICT if skip else np.full(len(said), True)
        values[f"{setting}.accuracy"] = metrics.accuracy_score(right[counted], said[counted])
        values[f"{setting}.macro_f1"] = metrics.f1_score(
            right[counted], said[counted], labels=list(VERDICTS.values()), average="macro", zero_division=0
        )
        events, names = pd.factorize(gold["event_id"], sort=True)
        matrix = np.zeros((len(names), NO_VERDICT, NO_VERDICT + 1))
        np.add.at(matrix, (events, right, said), counted)
        matrices.append(matrix.reshape(len(names), -1))
        if shifted.notna().any():
            overturned = (original != shifted)[original.notna() & shifted.notna()].mean()
            accuracy = ((shifted == right)[shifted.notna()] if skip else shifted == right).mean()
            factor = 100 * overturned * (values[f"{setting}.accuracy"] - accuracy)
            of_shift |= {f"{setting}.overturn_rate": overturned, f"{setting}.ssa_factor": factor}

    def from_totals(totals: Array) -> dict[str, Array]:
        parts = {}
        for setting, own in zip(golds, np.split(totals, len(golds), axis=1), strict=True):
            matrix = own.reshape(-1, NO_VERDICT, NO_VERDICT + 1)
            hits, sizes = np.einsum("rii->ri", matrix[:, :, :-1]), matrix.sum(2) + matrix.sum(1)[:, :-1]
            parts[f"{setting}.accuracy"] = hits.sum(1) / own.sum(1)
            parts[f"{setting}.macro_f1"] = (2 * hits / np.maximum(sizes, 1)).mean(1)
        return with_summaries(parts)

    return Scored(with_summaries(values) | of_shift, np.hstack(matrices), from_totals)


def score(release: Path, runs: Sequence[Path], *, skip: bool = False, resamples: int = 2000) -> list[Estimates]:
    if (release / "claims.json").exists():
        claims = json.loads((release / "claims.json").read_bytes())["claims"]
        gold = pd.Series({claim["id"]: claim["integrity"]["score"] for claim in claims}, dtype=float)
        scored = [veritas(gold, pd.read_csv(run), skip) for run in runs]
    else:
        golds = {
            f"{mode}.{window}": read_gold(release / f"livefact_{offset}_{mode}.jsonl")
            for mode in ("cls", "inf")
            for window, offset in WINDOWS.items()
        }
        scored = [livefact(golds, pd.read_csv(run), skip) for run in runs]
    results = [{key: {"value": float(value)} for key, value in own.values.items()} for own in scored]
    totals = resampled(np.hstack([own.sums for own in scored]), resamples)
    for result, own, part in zip(results, scored, np.split(totals, len(runs), axis=1), strict=True):
        for key, draws in own.from_totals(part).items():
            result[key]["low"], result[key]["high"] = np.quantile(draws, [0.025, 0.975]).tolist()
    return results


def read_gold(path: Path) -> pd.DataFrame:
    with path.open("rb") as lines:
        rows = [(row["claim_id"], row["event_id"], row["label"]) for row in map(json.loads, lines)]
    return pd.DataFrame(rows, columns=["claim_id", "event_id", "label"]).set_index("claim_id")


def resampled(sums: Array, resamples: int) -> Array:
    random, clusters = np.random.default_rng(1), len(sums)
    totals = []
    for start in range(0, resamples, RESAMPLES_AT_ONCE):
        draws = random.integers(clusters, size=(min(RESAMPLES_AT_ONCE, resamples - start), clusters))
        totals.append(np.array([np.bincount(row, minlength=clusters) for row in draws], dtype=float) @ sums)
    return np.concatenate(totals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(json.dumps(score(arguments.release, arguments.runs)))


if __name__ == "__main__":
    main()
