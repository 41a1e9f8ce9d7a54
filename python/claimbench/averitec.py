"""Hungarian METEOR, AVeriTeC's official score of evidence in 2024. It needs the extra `averitec` and NLTK's data.

    report = claimbench.averitec.score("dev.json", {"owl": "owl.json"})

The report's `gated_accuracy` is then the AVeriTeC score, and `evidence_score` the mean for questions and answers.
"""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _report
from ._command import ClaimbenchError, ClaimbenchWarning, warn
from ._files import Table, json_lines, records
from ._release import load

try:
    from nltk import word_tokenize
    from nltk.corpus import wordnet
    from nltk.stem.porter import PorterStemmer
    from nltk.translate.meteor_score import single_meteor_score
    from scipy.optimize import linear_sum_assignment
except ImportError as error:
    raise ImportError(
        "claimbench.averitec needs NLTK and SciPy. Install claimbench with its extra averitec."
    ) from error

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["hungarian_meteor", "score"]

NLTK = "3.9.1"
MOST_STRINGS = 10
"""The official scorer ignores a run's further evidence."""

# NLTK stems and looks up every word again for every pair of strings, which is nearly all of its time.
_tokens = lru_cache(maxsize=1024)(word_tokenize)
_STEMMER = SimpleNamespace(stem=lru_cache(maxsize=None)(PorterStemmer().stem))
_WORDNET = SimpleNamespace(synsets=lru_cache(maxsize=None)(lambda word: wordnet.synsets(word)))

Row = dict[str, Any]


def hungarian_meteor(
    release: Table, run: Table, *, id_column: str | None = None, by_position: bool = False
) -> pd.DataFrame:
    """`id`, `q_only` and `q_and_a` for each claim of the release. A claim that the run lacks has 0.

    The run has the layout of the 2024 shared task (`evidence`), of FEVER-8 (`evi`) or of the gold (`questions`).
    Rows are matched by `id_column`, `claim_id` or `id`. Otherwise there must be a row for each claim, in order.
    """
    if (installed := metadata.version("nltk")) != NLTK:
        warn(f"NLTK {installed} may split and stem words unlike the official scorer. Install nltk=={NLTK}.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ClaimbenchWarning)
        claims = load(release).claims
    if "questions" not in claims:
        raise ClaimbenchError("The release has no questions and answers. Give one of AVeriTeC's files with its gold.")
    name = os.fspath(run) if isinstance(run, str | os.PathLike) else "The data frame"
    rows = _by_id(_rows(run, name), list(claims["id"]), name, id_column, by_position)
    scores = []
    for claim_id, gold in zip(claims["id"], claims["questions"], strict=True):
        try:
            predicted = _strings(rows.get(claim_id, {}))
        except (KeyError, TypeError, ValueError) as error:
            raise ClaimbenchError(
                f"{name}, claim {claim_id}: its evidence cannot be read ({error!r}). "
                "Give each item a question and an answer."
            ) from error
        pairs = zip(predicted, _strings({"questions": gold}), strict=True)
        scores.append((claim_id, *(_assigned(own[:MOST_STRINGS], reference) for own, reference in pairs)))
    return pd.DataFrame(scores, columns=["id", "q_only", "q_and_a"])


def score(release: Table, runs: Mapping[str, Table], **options: Unpack[_report.ScoreOptions]) -> _report.Report:
    """`claimbench.score`, with each run's evidence scored by Hungarian METEOR."""

    def own(option: Any, name: str) -> Any:
        return option.get(name) if isinstance(option, Mapping) else option

    # The evidence must be paired with the claims as the labels are.
    column, by_position = options.get("id_column"), options.get("by_position")
    options["evidence_scores"] = {
        name: hungarian_meteor(release, run, id_column=own(column, name), by_position=bool(own(by_position, name)))
        for name, run in runs.items()
    }
    return _report.score(release, runs, **options)


def _rows(run: Table, name: str) -> list[Row]:
    if not isinstance(run, str | os.PathLike):
        return list(records(run))
    path = Path(run).expanduser()
    try:
        if path.suffix.lower() == ".csv":
            return list(records(pd.read_csv(path, dtype=str, keep_default_na=False)))
        if path.suffix.lower() == ".parquet":
            return list(records(pd.read_parquet(path)))
        text = path.read_text(encoding="utf-8-sig").strip()
        rows: list[Row] = json.loads(text) if text.startswith("[") else json_lines(text)
    except (OSError, ValueError) as error:
        raise ClaimbenchError(f"{name}: it cannot be read ({error}). Give JSON, JSONL or CSV in UTF-8.") from error
    return rows


def _by_id(rows: list[Row], ids: list[str], name: str, id_column: str | None, by_position: bool) -> dict[str, Row]:
    keys = {key for row in rows if isinstance(row, dict) for key in row}
    if not keys & {"evidence", "evi", "questions", "string_evidence"}:
        raise ClaimbenchError(f"{name}: it has no column evidence, evi or questions. Name its evidence so.")
    column = None if by_position else id_column or next((it for it in ("claim_id", "id", "(key)") if it in keys), None)
    if column is None and "(index)" in keys and not by_position:
        raise ClaimbenchError(f"{name}: it was sorted or filtered, and has no ids. Add a claim_id.")
    if column is None and len(rows) != len(ids):
        raise ClaimbenchError(f"{name}: it has {len(rows)} rows for {len(ids)} claims, and no ids. Add a claim_id.")
    own = ids if column is None else [str(row.get(column)).strip().removesuffix(".0") for row in rows]
    by_id = dict(zip(own, rows, strict=True))
    if len(by_id) < len(rows):
        raise ClaimbenchError(f"{name}: it has several rows for one {column}. Keep one for each claim.")
    if unknown := sorted(set(own) - set(ids)):
        raise ClaimbenchError(f"{name}: the release has no claim {unknown[0]}. Check that it is the run's release.")
    if len(by_id) < len(ids):
        warn(f"{name}: it lacks {len(ids) - len(by_id)} of {len(ids)} claims, whose evidence scores 0.")
    return by_id


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        value = json.loads(value or "[]")
    # A data frame has NaN where a row lacks the key.
    return [] if value is None or isinstance(value, float) else [value] if isinstance(value, dict) else list(value)


def _strings(row: Row) -> tuple[list[str], list[str]]:
    """The questions, and a string for each answer."""
    if isinstance(packed := row.get("evi"), str):
        parts = [part.split("\t\t\n") for part in packed.replace("\r\n", "\n").split("\t\t\n\n") if part.strip()]
        items = [{"question": question, "answer": " ".join(answer)} for question, *answer in parts]
    else:
        items = _items(row.get("evidence")) or _items(row.get("questions"))
    answers = [f"{item['question']} {answer}" for item in items for answer in _answers(item)]
    return [item["question"] for item in items], answers + _items(row.get("string_evidence"))


def _answers(item: Row) -> Iterator[str]:
    if "answers" not in item:
        yield item["answer"]
        return
    for answer in _items(item["answers"]) or [{"answer": "No answer could be found."}]:
        is_boolean = answer.get("answer_type") == "Boolean"
        yield answer["answer"] + (f". {answer.get('boolean_explanation') or ''}" if is_boolean else "")


def _assigned(predicted: list[str], gold: list[str]) -> float:
    """The best one-to-one assignment's METEOR, for each gold string."""
    if not predicted or not gold:
        return 0.0
    try:
        scores = [
            [single_meteor_score(_tokens(other), _tokens(own), stemmer=_STEMMER, wordnet=_WORDNET) for other in gold]
            for own in predicted
        ]
    except LookupError as error:
        raise ClaimbenchError("NLTK lacks its data. Run: python -m nltk.downloader punkt_tab wordnet") from error
    rows, columns = linear_sum_assignment(scores, maximize=True)
    # Dividing gives another last digit than the official scorer's product, which matters at the threshold.
    return float(sum(scores[row][column] for row, column in zip(rows, columns, strict=True)) * (1 / len(gold)))
