"""The task `claimbench/release` for Inspect, which finds this module by its entry point."""

from __future__ import annotations

import json
import subprocess
import warnings
import weakref
from typing import Any

import pandas as pd
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, Content, ContentImage, ContentText, GenerateConfig
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState, generate

from ._command import ClaimbenchError, ClaimbenchWarning, program
from ._release import PromptOptions, load, prompt_rows
from ._report import score


@task(name="release")
def release_task(
    release: str,
    where: str | list[str] | None = None,
    window: str | list[str] | None = None,
    variant: str | list[str] | None = None,
    media: str | list[str] | None = None,
    allow_missing_media: bool = False,
    reasoning: bool = False,
) -> Task:
    """Asks claimbench's prompts for a release, and scores the replies as `claimbench score` does.

    Args:
        release: Whatever `claimbench score` takes as a release.
        where: Only these claims, such as `language=en`.
        window: LiveFact's `before`, `during` or `after`. By default all.
        variant: LiveFact's `original` or `shifted`. By default both.
        media: A folder or zip with the claims' images and videos.
        allow_missing_media: Go on without media that are not at hand.
        reasoning: The model thinks before it answers, so it gets more tokens and no temperature.
    """
    opened = load(release)
    # Inspect splits a value at its commas, but `language=en,es` is one condition.
    conditions = _conditions([where] if isinstance(where, str) else where or [])
    options = PromptOptions(where=conditions, window=window, variant=variant, media=media, reasoning=reasoning)
    options["allow_missing_media"] = allow_missing_media
    rows = prompt_rows(opened, options)
    return Task(
        dataset=MemoryDataset([_sample(row) for row in rows], name=opened.id),
        solver=generate(),
        scorer=verdict(str(opened.path)),
        metrics=[figures(str(opened.path), conditions)],
        config=GenerateConfig(max_tokens=rows[0]["max_tokens"], temperature=rows[0].get("temperature")),
        metadata={"release": opened.id, "revision": opened.revision, "canary": opened.manifest["canary"]},
    )


def _conditions(parts: list[str]) -> list[str]:
    conditions: list[str] = []
    for part in map(str, parts):
        conditions.append(part if "=" in part or not conditions else f"{conditions.pop()},{part}")
    return conditions


def _sample(row: dict[str, Any]) -> Sample:
    content: list[Content] = [*(ContentImage(image=image) for image in row["images"]), ContentText(text=row["prompt"])]
    return Sample(
        id=row["custom_id"],
        input=[ChatMessageUser(content=content if row["images"] else row["prompt"])],
        metadata={key: row[key] for key in ("claim_id", "window", "variant") if key in row},
    )


class _Reader:
    """Keeps the release open, so that reading a reply takes no new process."""

    def __init__(self, release: str) -> None:
        command = [program(), "read-replies", "--", release]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        weakref.finalize(self, self._process.communicate)

    def read(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        print(json.dumps(row), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline() if self._process.stdout else ""
        if not line:
            raise ClaimbenchError("claimbench stopped reading replies. Score the log with `claimbench score`.")
        judged: list[dict[str, Any]] = json.loads(line)
        return judged


@scorer(metrics=[])
def verdict(release: str) -> Scorer:
    """A sample's score is the share of its golds that it meets: LiveFact has one for CLS and one for INF."""
    reader = _Reader(release)

    async def judge(state: TaskState, target: Target) -> Score:
        # In the layout of a log's sample, it is read exactly as the log will be.
        output = state.output.model_dump(mode="json", include={"choices", "completion", "error"})
        row = {"id": state.sample_id, "epoch": state.epoch, "output": output}
        judged = reader.read(row)
        golds = [f"{own['mode'] or 'the'} gold is {own['gold']}" for own in judged]
        return Score(
            value=sum(own["correct"] for own in judged) / max(len(judged), 1),
            answer=judged[0]["answer"] if judged else None,
            explanation="; ".join(golds) or "The reply holds no usable answer.",
            metadata={"row": row},
        )

    return judge


@metric(scores="unreduced")
def figures(release: str, where: list[str]) -> Metric:
    """The benchmark's metrics, as the mean over any epochs. A claim that was not asked counts as unanswered."""

    def compute(scores: list[SampleScore]) -> Value:
        rows = pd.DataFrame((own.score.metadata or {})["row"] for own in scores)
        with warnings.catch_warnings():
            # Inspect also calls this while the task runs, when most claims are still unanswered.
            warnings.simplefilter("ignore", ClaimbenchWarning)
            try:
                report = score(release, rows, where=where, resamples=0)
            except ClaimbenchError:
                if any(own.score.answer for own in scores):
                    raise
                return {"answered": 0.0}
        values = report.systems.dropna(subset="value").set_index("metric")["value"]
        answered = report.coverage["answered"].sum() / report.coverage["expected"].sum()
        return {**{str(key): float(value) for key, value in values.items()}, "answered": float(answered)}

    return compute
