"""What a claimbench task needs of Python in lm-eval. The `claimbench` command reads the replies and scores them."""

from __future__ import annotations

import json
import logging
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import datasets

HERE = Path(__file__).parent
METRICS: list[str] = json.loads((HERE / "metrics.json").read_text(encoding="utf-8"))
PROGRAM = shutil.which("claimbench", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))


def load(**_: object) -> dict[str, datasets.Dataset]:
    if PROGRAM is None:
        raise RuntimeError("This task is scored by the `claimbench` command. Install it, or put it on the PATH.")
    with (HERE / "prompts.jsonl").open(encoding="utf-8") as lines:
        return {"test": datasets.Dataset.from_list([json.loads(line) for line in lines])}


def no_target(_: object) -> str:
    """The gold is in release.jsonl, since a claim may have several right answers."""
    return ""


def collect(doc: dict[str, str], results: list[str]) -> dict[str, str]:
    """Hands each metric the reply, as a line of a predictions file."""
    row = {key: doc[key] for key in ("claim_id", "window", "variant") if key in doc}
    return dict.fromkeys(METRICS, json.dumps({**row, "response": results[0]}))


@lru_cache(maxsize=1)
def figures(predictions: str) -> dict[str, Any]:
    command = [str(PROGRAM), "score", str(HERE / "release.jsonl"), "-", "--resamples=0", "--json"]
    done = subprocess.run(command, input=predictions, capture_output=True, encoding="utf-8", check=False)
    for line in done.stderr.splitlines():
        logging.getLogger("lm_eval.claimbench").warning(line)
    # An exception would lose the replies, which lm-eval logs only after its metrics.
    if done.returncode != 0:
        return {}
    run = json.loads(done.stdout)["runs"][0]
    values = {key: metric["value"] for key, metric in run["metrics"].items()}
    return {**values, "answered": run["coverage"]["answered"] / run["coverage"]["expected"]}


def __getattr__(name: str) -> Callable[[list[str]], float]:
    """`of_mse` aggregates the metric `mse`, and so on."""
    if not name.startswith("of_"):
        raise AttributeError(name)

    def aggregate(rows: list[str]) -> float:
        value = figures("\n".join(rows)).get(name[len("of_") :].replace("__", "."))
        return float("nan" if value is None else value)

    return aggregate
