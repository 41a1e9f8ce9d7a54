"""The exports in the tools that they are for, and Hungarian METEOR against the official figures."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import printed, scored

import claimbench
from claimbench._command import program

pytestmark = pytest.mark.ecosystem
RELEASES = ["quarter", "with_media", "month"]


@pytest.mark.parametrize("fixture", [*RELEASES, "demo"])
def test_load_dataset_opens_the_export(fixture, request, tmp_path):
    import datasets

    release = request.getfixturevalue(fixture)
    printed("export", release, "--as=huggingface", f"--out={tmp_path / 'set'}")
    rows = datasets.load_dataset(str(tmp_path / "set"), split="test", cache_dir=str(tmp_path / "cache"))
    assert list(rows["text"]) == list(claimbench.load(release).claims["text"])
    assert all(canary.startswith("claimbench canary") for canary in rows["canary"])


@pytest.mark.parametrize("fixture", RELEASES)
def test_mlcroissant_validates_the_metadata_and_loads_its_records(fixture, request, tmp_path):
    import shutil

    import mlcroissant

    release = request.getfixturevalue(fixture)
    path = shutil.copytree(next(release.iterdir()), tmp_path / "revision") / "croissant.json"
    printed("export", release, "--as=croissant", "--creator=Examplia Lab", "--published=2025-01-01", f"--out={path}")
    dataset, claims = mlcroissant.Dataset(path), claimbench.load(release).claims
    assert not dataset.metadata.issues.errors
    assert [row["gold/id"].decode() for row in dataset.records("gold")] == list(claims["id"])
    assert sorted(row["texts/text"].decode() for row in dataset.records("texts")) == sorted(claims["text"])


@pytest.mark.parametrize(("fixture", "metric"), [("quarter", "mse"), ("month", "overall")])
def test_lm_eval_runs_the_task_and_its_samples_score_the_same(fixture, metric, request, tmp_path, monkeypatch):
    import lm_eval
    from lm_eval.api.model import LM
    from lm_eval.tasks import TaskManager

    class Guesser(LM):
        loglikelihood = loglikelihood_rolling = None

        def generate_until(self, requests):
            draw = random.Random(4)
            return [draw.choice([*re.findall(r"^\[\[.+\]\]$", own.args[0], re.M), "Hm."]) for own in requests]

    release = request.getfixturevalue(fixture)
    monkeypatch.setenv("PATH", str(Path(program()).parent), prepend=os.pathsep)
    printed("export", release, "--as=lm-eval", f"--out={tmp_path / 'task'}")
    name = next((tmp_path / "task").glob("*.yaml")).stem
    manager = TaskManager(include_path=str(tmp_path / "task"), include_defaults=False)
    results = lm_eval.simple_evaluate(Guesser(), tasks=[name], task_manager=manager)
    (tmp_path / "samples.jsonl").write_text("".join(json.dumps(own) + "\n" for own in results["samples"][name]))
    expected = scored(release, tmp_path / "samples.jsonl")["runs"][0]["metrics"][metric]["value"]
    assert results["results"][name][f"{metric},none"] == expected

    flags = ["--model=dummy", f"--tasks={name}", "--include_path=task", "--log_samples", "--output_path=out"]
    subprocess.run([sys.executable, "-m", "lm_eval", "run", *flags], cwd=tmp_path, check=True, capture_output=True)
    assert any((tmp_path / "out").rglob("samples_*.jsonl"))


@pytest.mark.parametrize(
    ("name", "official"),
    [
        ("baseline_bloom7b.json", 0.092),
        ("hero_70b.json", 0.544),
        ("hero_8b.json", 0.526),
        ("fever8_example_submission.csv", 0.554),
    ],
)
def test_hungarian_meteor_is_the_official_one(name, official, data):
    from claimbench import averitec

    gold, run = data / "averitec/dev.json", data / "averitec/predictions" / name
    expected = pd.read_csv(data / "averitec/hungarian_meteor_per_claim.csv").query("run == @name")
    scores = averitec.hungarian_meteor(gold, run)
    assert list(scores["id"]) == list(expected["claim"].astype(str))
    for column in ("q_only", "q_and_a"):
        assert list(scores[column]) == pytest.approx(list(expected[column]), abs=1e-9)
    report = claimbench.score(gold, {"run": run}, evidence_scores=scores)
    assert report.metrics.set_index("metric").loc["gated_accuracy", "value"] == pytest.approx(official, abs=1e-12)


def test_copied_evidence_scores_by_meteors_formula_and_a_missing_claim_has_0(tmp_path):
    from claimbench import averitec

    questions = [{"question": "Who sails", "answers": [{"answer": "the ferry"}]}]
    (tmp_path / "gold.json").write_text(json.dumps([{"claim": "A", "label": "Refuted", "questions": questions}] * 2))
    evidence = [{"question": "Who sails", "answer": "the ferry"}]
    run = pd.DataFrame({"claim_id": [1], "pred_label": ["Refuted"], "evidence": [evidence]})
    with pytest.warns(claimbench.ClaimbenchWarning, match="lacks 1 of 2 claims"):
        report = averitec.score(tmp_path / "gold.json", {"owl": run})
    # Four tokens match in one chunk.
    assert report.metrics.set_index("metric").loc["evidence_score", "value"] == pytest.approx((1 - 0.5 / 4**3) / 2)
    with pytest.raises(claimbench.ClaimbenchError, match="no claim 2"):
        averitec.hungarian_meteor(tmp_path / "gold.json", run.assign(claim_id=2))
