"""Parquet as pandas and Polars write it, and as they read ours."""

import json
import random

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import command, printed, scored, simulated

import claimbench

WRITERS = {
    "pandas": lambda frame, path: frame.to_parquet(path),
    "pandas with an index": lambda frame, path: frame.set_index("id").to_parquet(path),
    "an index without a name": lambda frame, path: frame.set_index("id").rename_axis(None).to_parquet(path),
    "a range as index": lambda frame, path: (
        frame.drop(columns="id").set_axis(pd.RangeIndex(5, 305, name="id")).to_parquet(path)
    ),
    "categories": lambda frame, path: frame.astype({"label": "category"}).to_parquet(path, row_group_size=70),
    "zstd pages of version 2": lambda frame, path: frame.to_parquet(path, compression="zstd", data_page_version="2.0"),
    "gzip": lambda frame, path: frame.to_parquet(path, compression="gzip"),
    "polars": lambda frame, path: pl.from_pandas(frame).write_parquet(path),
    "polars with lz4": lambda frame, path: pl.from_pandas(frame).write_parquet(path, compression="lz4"),
}


def figures(report):
    return [report["runs"][0][key] for key in ("coverage", "metrics", "slices")]


@pytest.mark.parametrize("unit", ["ms", "ns"])
@pytest.mark.parametrize("writer", WRITERS)
def test_parquet_scores_as_csv_does(writer, unit, tmp_path):
    draw, ids = random.Random(1), range(5, 305)
    gold = pd.DataFrame({"id": ids, "claim": "Gloamford é", "label": draw.choices(["true", "false", "mixed"], k=300)})
    gold["date"] = pd.date_range("2024-01-01", periods=300, unit=unit)
    gold["topics"] = [draw.sample(["tax", "sea", "war"], draw.randint(1, 2)) for _ in ids]
    run = pd.DataFrame({"id": ids, "label": draw.choices(["true", "false", None], [5, 5, 1], k=300)})
    run["confidence"] = pd.Series([round(draw.uniform(0.5, 1), 2) for _ in ids], dtype="float32")
    for name, frame in {"gold": gold, "run": run}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        WRITERS[writer](frame, tmp_path / f"{name}.parquet")
    of_csv, of_parquet = (
        scored(tmp_path / f"gold.{kind}", tmp_path / f"run.{kind}", "--by=month,topics") for kind in ("csv", "parquet")
    )
    assert figures(of_parquet) == figures(of_csv)
    assert of_parquet["runs"][0]["name"] == "run" and len(of_parquet["runs"][0]["slices"]["month"]) == 10


def test_a_damaged_file_is_refused_without_a_panic(quarter, tmp_path):
    path, draw = tmp_path / "run.parquet", random.Random(2)
    pd.read_csv(simulated(quarter)).to_parquet(path, compression=None)
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    assert "run.parquet: it cannot be read as Parquet" in command("score", quarter, path).stderr
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[draw.randrange(5, len(whole) // 2)] = draw.randrange(256)
        path.write_bytes(damaged)
        done = command("score", quarter, path, "--resamples=0")
        assert done.returncode in (0, 2) and "panicked" not in done.stderr


def without_nulls(value):
    if isinstance(value, dict):
        maps = ("justifications", "raters", "media_files", "media_paths", "names")
        members = {key: json.loads(own) if key in maps and isinstance(own, str) else own for key, own in value.items()}
        return {key: without_nulls(own) for key, own in members.items() if own is not None}
    return [without_nulls(own) for own in value] if isinstance(value, list) else value


@pytest.mark.parametrize("fixture", ["quarter", "with_media", "month"])
def test_the_hugging_face_export_holds_the_jsonl_and_scores_as_its_release(fixture, request, tmp_path):
    release = request.getfixturevalue(fixture)
    printed("export", release, "--as=huggingface", f"--out={tmp_path}")
    lines = [json.loads(line) for line in printed("export", release, "--as=jsonl").split("\n")[:-1]]
    assert without_nulls(pq.read_table(tmp_path / "data/test.parquet").to_pylist()) == without_nulls(lines)
    assert scored(tmp_path, simulated(release)) == scored(release, simulated(release))
    assert printed("export", tmp_path, "--as=jsonl") == printed("export", release, "--as=jsonl")
    assert lines[0]["canary"] in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_row_numbers_that_a_filter_left_are_not_taken_for_ids(tmp_path):
    labels = ["true", "false", "false"] * 14
    gold = pd.DataFrame({"id": range(1, 43), "claim": [f"Gloamford has {n} lamps" for n in range(42)], "label": labels})
    run = pd.DataFrame({"item": gold["id"], "prediction": labels}).query("item > 12")
    run.to_parquet(tmp_path / "run.parquet")
    for given in (run, tmp_path / "run.parquet"):
        with pytest.raises(claimbench.Question) as asked:
            claimbench.score(gold, {"owl": given})
        assert "item" in asked.value.choices
        assert claimbench.score(gold, {"owl": given}, id_column="item").metrics["value"][0] == 30 / 42

    # pandas describes a range of ids instead of storing it, and PyArrow keeps the description of a table that it cuts.
    run.drop(columns="item").set_axis(pd.RangeIndex(13, 43, name="id")).to_parquet(tmp_path / "run.parquet")
    pq.write_table(pq.read_table(tmp_path / "run.parquet").slice(10), tmp_path / "cut.parquet")
    with pytest.raises(claimbench.ClaimbenchError, match="id"):
        claimbench.score(gold, {"owl": tmp_path / "cut.parquet"})

    decimals = pa.array(range(1, 43)).cast(pa.decimal128(20, 0))
    pq.write_table(pa.table({"id": decimals, "prediction": labels}), tmp_path / "decimal.parquet")
    assert claimbench.score(gold, {"owl": tmp_path / "decimal.parquet"}).metrics["value"][0] == 1


def test_part_of_an_export_says_that_it_lacks_the_releases_notices(quarter, tmp_path):
    printed("export", "--as=huggingface", f"--out={tmp_path}/hub", quarter)
    with pytest.warns(claimbench.ClaimbenchWarning, match="part of an exported release"):
        claimbench.load(pd.read_parquet(tmp_path / "hub/data/test.parquet")[1:])
