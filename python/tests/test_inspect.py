"""The task in the real Inspect, with its mock model."""

import random
import re

import pytest
from conftest import scored
from inspect_ai import eval as evaluate
from inspect_ai.model import ModelOutput, ModelUsage, get_model

import claimbench
from claimbench._inspect import release_task


def guessing_model():
    draw = random.Random(3)

    def reply(messages, *_):
        text = draw.choice([*(f"Hm. {own}" for own in re.findall(r"^\[\[.+\]\]$", messages[0].text, re.M)), "Hm."])
        is_cut = draw.random() < 0.1
        output = ModelOutput.from_content("mock", "It seems" if is_cut else text, "max_tokens" if is_cut else "stop")
        # Without this, the mock would download a tokeniser to count them.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    return get_model("mockllm/model", custom_outputs=reply)


def run(task, folder, **options):
    [log] = evaluate(task, model=guessing_model(), log_dir=str(folder), display="none", **options)
    assert log.status == "success", log.error
    return log, {key: own.value for score in log.results.scores for key, own in score.metrics.items()}


@pytest.mark.parametrize(
    ("fixture", "where", "options"),
    [("quarter", None, {}), ("quarter", "class=Intact", {"epochs": 2}), ("month", None, {"limit": 30})],
)
def test_the_log_scores_to_the_tasks_figures(fixture, where, options, request, tmp_path):
    release = request.getfixturevalue(fixture)
    log, figures = run(release_task(str(release), where=where), tmp_path, **options)
    report = scored(release, log.location, *([f"--where={where}"] if where else []))
    expected = {key: own["value"] for key, own in report["systems"][0]["metrics"].items() if own["value"] is not None}
    assert 0 < figures.pop("answered") < 1
    assert figures == expected


def test_samples_have_our_prompts_their_images_and_our_reading(with_media, tmp_path):
    log, figures = run(release_task(str(with_media), allow_missing_media=True), tmp_path)
    prompts = claimbench.prompts(with_media, allow_missing_media=True).set_index("custom_id")
    assert {sample.id: sample.input[0].text for sample in log.samples} == prompts["prompt"].to_dict()
    images = [part for sample in log.samples for part in sample.input[0].content if getattr(part, "image", None)]
    assert len(images) == prompts["images"].map(len).sum() > 0
    right = sum(sample.scores["verdict"].value for sample in log.samples)
    assert right / len(log.samples) == pytest.approx(figures["accuracy_3"])
