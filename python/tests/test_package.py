import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import scored, simulated

import claimbench

GOLD = pd.DataFrame(
    {"id": ["007", "NA1", "=x", "d"], "claim": ["A\u2028b", "c", "d", "e"], "label": ["true", "false"] * 2}
)


def accuracy(run, gold=GOLD, **options):
    report = claimbench.score(gold, run, resamples=0, **options)
    return report.metrics.set_index("metric").loc["accuracy", "value"]


def test_a_frame_and_its_file_give_the_commands_report(quarter):
    path = simulated(quarter)
    report = claimbench.score(quarter, {"frame": pd.read_csv(path), "file": path}, by="class")
    expected = scored(quarter, f"frame={path}", f"file={path}", "--by=class")
    assert [run["metrics"] for run in report.json["runs"]] == [run["metrics"] for run in expected["runs"]]
    assert list(report.metrics.columns) == ["run", "metric", "value", "low", "high"]
    assert report.metrics.iloc[0].to_dict() == {
        "run": "frame",
        "metric": "mse",
        **expected["runs"][0]["metrics"]["mse"],
    }
    assert report.coverage.iloc[1].to_dict() == {"run": "file", **expected["runs"][1]["coverage"]}
    assert report.comparisons[["a", "b", "difference", "p"]].values.tolist() == [["frame", "file", 0.0, 1.0]]
    assert set(report.slices["slice"]) >= {"Intact", "Compromised"}
    errors = report.answers.groupby("run")["squared_error"].mean()
    assert errors["frame"] == pytest.approx(report.metrics["value"][0], abs=1e-12)


def test_claims_are_a_frame_with_their_gold(quarter, month):
    release = claimbench.load(quarter)
    assert (release.id, release.protocol, release.revision) == (quarter.name, "veritas", next(quarter.iterdir()).name)
    copied = release.claims[["id", "integrity"]].rename(columns={"integrity": "prediction"})
    assert claimbench.score(release, copied).metrics["value"][0] == 0
    assert set(claimbench.load(month).claims["cls.after"]) == {"real", "fake", "ambiguous"}
    assert claimbench.load(GOLD).claims.set_index("id").loc["007", "text"] == "A\u2028b"


@pytest.mark.parametrize(
    "shape",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("id"),
        lambda frame: frame.set_index("id", drop=False),
        lambda frame: frame.set_index("id")["prediction"].rename(None).rename_axis(None),
        lambda frame: frame.iloc[::-1],
        lambda frame: frame.astype({"prediction": "boolean", "id": "category"}),
        lambda frame: frame.assign(when=pd.Timestamp("2025-01-01"), vector=[np.ones(2)] * 4, cost=np.inf),
        pl.from_pandas,
    ],
)
def test_any_shape_of_frame_gives_the_same_figure(shape):
    assert accuracy(shape(pd.DataFrame({"id": GOLD["id"], "prediction": [True, False, False, None]}))) == 0.5


def test_numbers_keep_every_digit(quarter):
    ids, third = claimbench.load(quarter).claims["id"], 0.1 + 0.2
    answers = claimbench.score(quarter, pd.DataFrame({"id": ids, "prediction": -third})).answers
    assert set(answers["answer"]) == {-third}


def test_answers_hold_texts_as_they_were():
    report = claimbench.score(GOLD, pd.DataFrame({"id": GOLD["id"], "prediction": "true"}))
    assert dict(report.answers[["id", "correct"]].values) == {"007": True, "NA1": False, "=x": True, "d": False}


def test_a_question_lists_its_choices(quarter):
    frame = claimbench.load(quarter).claims[["id"]].assign(prediction=lambda own: np.linspace(0.1, 0.9, len(own)))
    with pytest.raises(claimbench.Question, match=r"scale=\{'owl': \.\.\.\} with one of \['signed', ") as asked:
        claimbench.score(quarter, {"wren": simulated(quarter), "owl": frame})
    question = pickle.loads(pickle.dumps(asked.value))
    assert (question.option, question.run, question.choices) == ("scale", "owl", ["signed", "probability"])
    report = claimbench.score(quarter, {"owl": frame}, scale={"owl": "probability"})
    assert report.answers["answer"].min() == pytest.approx(-0.8)


def test_a_release_keeps_the_columns_that_were_named():
    table = GOLD.rename(columns={"label": "truth value"})
    with pytest.raises(claimbench.Question) as asked:
        claimbench.load(table)
    assert asked.value.option == "gold_label" and "truth value" in asked.value.choices
    release = claimbench.load(table, gold_label="truth value")
    prompts = claimbench.prompts(release)
    assert accuracy(prompts.assign(response="So: [[true]]"), release) == 0.5
    assert claimbench.audit(release).json["release"]["claims"] == 4


def test_warnings_point_at_the_callers_line(quarter):
    with pytest.warns(claimbench.ClaimbenchWarning) as caught:
        claimbench.score(quarter, pd.read_csv(simulated(quarter))[:5])
    assert any("Demo" in str(own.message) for own in caught)
    assert {own.filename for own in caught} == {__file__}


@pytest.mark.parametrize(
    ("runs", "options", "error", "words"),
    [
        ("nowhere.csv", {}, claimbench.ClaimbenchError, "nowhere.csv"),
        ({"a=b": GOLD}, {}, claimbench.ClaimbenchError, "cannot name a run"),
        ([GOLD], {}, TypeError, "need names"),
        (GOLD, {"resample": 1}, TypeError, "no option"),
        (GOLD, {"missing": "drop"}, claimbench.ClaimbenchError, "penalize, skip"),
        (GOLD[["id", "label", "label"]], {}, claimbench.ClaimbenchError, "several columns"),
    ],
)
def test_bad_input_is_named(runs, options, error, words):
    with pytest.raises(error, match=words):
        claimbench.score(GOLD, runs, **options)


def test_a_report_shows_itself_and_writes_a_paper(quarter, tmp_path):
    report = claimbench.score(quarter, {"<b>owl": simulated(quarter), "-wren": simulated(quarter, "weak")})
    shown = report._repr_html_()
    assert "&lt;table" in shown and "svg" in shown and "&lt;b&gt;owl" not in shown
    assert "-wren" in repr(report)
    assert {".tex", ".pdf"} <= {file.suffix for file in report.paper(tmp_path / "paper").rglob("*")}


def test_a_report_never_mixes_in_a_file_that_has_changed(quarter, tmp_path):
    path = shutil.copy(simulated(quarter), tmp_path / "owl.csv")
    report = claimbench.score(quarter, path)
    shutil.copy(simulated(quarter, "weak"), path)
    with pytest.raises(claimbench.ClaimbenchError, match="has changed"):
        report.paper(tmp_path / "paper")


def test_the_manuals_notebook_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    cells, names = re.findall(r"```python\n(.*?)```", manual.split("\n## AVeriTeC")[0], re.DOTALL), {}
    monkeypatch.chdir(tmp_path)
    for cell in cells:
        exec(cell, names)
    assert len(names["report"].comparisons) == 1 and (tmp_path / "paper/preview.ltx").exists()


def test_an_empty_filter_is_refused_and_another_order_than_the_golds_is_pointed_out():
    gold = pd.DataFrame({"id": ["b", "a"], "claim": ["It snows", "It hails"], "label": ["true", "false"]})
    run = pd.DataFrame({"prediction": ["true", "false"]})
    with pytest.raises(claimbench.ClaimbenchError, match="empty"):
        claimbench.score(gold, {"owl": run}, where={"class": []})
    with pytest.warns(claimbench.ClaimbenchWarning, match="Prompts and exports have another"):
        claimbench.score(gold, {"owl": run}, by_position=True)
