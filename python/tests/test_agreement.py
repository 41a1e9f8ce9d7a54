"""claimbench against the scorer in python/reference."""

import random

import pandas as pd
import pytest
from sklearn import metrics

import claimbench
from reference import scorer
from reference.samples import Sample

CASES = {
    "veritas": lambda folder: Sample(folder, 1).veritas(1200),
    "veritas with gaps": lambda folder: Sample(folder, 2, missing=0.4).veritas(3000),
    "unrounded": lambda folder: Sample(folder, 3, missing=0.1).veritas(1200, unrounded=True),
    "livefact with gaps": lambda folder: Sample(folder, 4, missing=0.1).livefact(1200),
    "shifted": lambda folder: Sample(folder, 5, missing=0.3).livefact(1200, shifted=True),
}


@pytest.mark.parametrize("missing", ["penalize", "skip"])
@pytest.mark.parametrize("case", CASES)
def test_values_agree_to_1e_9_and_intervals_as_two_bootstraps_can(case, missing, tmp_path):
    sample = CASES[case](tmp_path)
    ours = claimbench.score(sample.release, sample.runs, missing=missing).metrics.set_index(["run", "metric"])
    for run, estimates in zip(
        sample.runs, scorer.score(sample.release, sample.runs, skip=missing == "skip"), strict=True
    ):
        assert len(estimates) >= 6
        for key, theirs in estimates.items():
            own = ours.loc[(run.stem, key)]
            assert own["value"] == pytest.approx(theirs["value"], abs=1e-9), key
            if "low" in theirs:
                # Two bootstraps of 2,000 resamples differ by 2.2% of the width at one standard deviation.
                tolerance = 0.1 * (theirs["high"] - theirs["low"])
                assert [own["low"], own["high"]] == pytest.approx([theirs["low"], theirs["high"]], abs=tolerance), key


@pytest.mark.parametrize("seed", range(3))
def test_a_table_of_labels_has_scikit_learns_figures(seed):
    draw, labels = random.Random(seed), ["owl", "wren", "tern", "kite"]
    right = draw.choices(labels, [5, 3, 2, 1], k=300)
    said = [label if draw.random() < 0.5 else draw.choice(labels) for label in right]
    gold = pd.DataFrame({"id": range(300), "claim": [f"Nest {number}" for number in range(300)], "label": right})
    report = claimbench.score(gold, pd.DataFrame({"id": range(300), "prediction": said}), resamples=0)
    expected = {
        "accuracy": metrics.accuracy_score(right, said),
        "macro_f1": metrics.f1_score(right, said, average="macro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(right, said),
        "weighted_f1": metrics.f1_score(right, said, average="weighted"),
    }
    assert dict(report.metrics[["metric", "value"]].values) == pytest.approx(expected, abs=1e-9)


def test_the_livefact_sample_leaks_by_its_ids_and_the_veritas_one_has_no_error(tmp_path):
    leaking = claimbench.audit(Sample(tmp_path / "a").livefact(1200).release)
    assert list(leaking.findings.query("severity == 'error'")["check"]) == ["id_leaks_label", "order_leaks_label"]
    sound = claimbench.audit(Sample(tmp_path / "b").veritas(1200).release)
    assert (leaking.passed, sound.passed, list(sound.findings["check"])) == (False, True, ["missing_media"])
