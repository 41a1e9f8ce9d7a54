"""Writes a release of nonsense in an official layout to FOLDER/release, and runs on it to FOLDER/run_N.csv."""

from __future__ import annotations

import argparse
import json
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd

SYLLABLES = ["glo", "quill", "mar", "tide", "fen", "ost", "brin", "cop", "lark", "holl"]
VOCABULARY = [start + end for start in SYLLABLES for end in ("ford", "wick")]
CERTAINTIES = ["rather uncertain", "rather certain", "certain"]
SEVEN_CLASSES = [
    *(f"Compromised ({certainty})" for certainty in reversed(CERTAINTIES)),
    "Unknown",
    *(f"Intact ({certainty})" for certainty in CERTAINTIES),
]
VERDICTS = ["real", "fake", "ambiguous"]
WINDOWS = [-3, 0, 3]
CLAIMS_IN_EVENT = 6


class Sample:
    def __init__(self, folder: Path, seed: int = 0, runs: int = 2, missing: float = 0.0) -> None:
        self.folder, self.random, self.missing = folder, Random(seed), missing
        self.release = folder / "release"
        self.release.mkdir(parents=True, exist_ok=True)
        # How often each run knows the answer.
        self.skills = [0.8 - 0.3 * number / runs for number in range(runs)]
        self.runs = [folder / f"run_{number + 1}.csv" for number in range(runs)]

    def _text(self, words: int) -> str:
        return " ".join(self.random.choices(VOCABULARY, k=words))

    def _save(self, path: Path, rows: list[dict[str, Any]]) -> None:
        kept = [row for row in rows if self.random.random() >= self.missing]
        pd.DataFrame(self.random.sample(kept, len(kept))).to_csv(path, index=False)

    def _rating(self, score: float, words: int) -> dict[str, Any]:
        return {"score": score, "justification": self._text(words)}

    def veritas(self, claims: int, *, unrounded: bool = False) -> Sample:
        """Each gold is the mean of four ratings on seven steps, so many lie on the edge of a class."""
        random, records = self.random, []
        for number in range(claims):
            integrity = random.choice([-1, 1]) * sum(random.choices([0, 1, 2, 3], [1, 1, 2, 3], k=4)) / 12
            media = [
                {"type": kind, "id": number, "file_path": f"{kind}s/{number}"}
                | {key: self._rating(1.0, 20) for key in ("authenticity", "contextualization")}
                for kind in random.choice([[], ["image"], ["video"]])
            ]
            records.append(
                {
                    "id": 1000 + number,
                    "text": self._text(18),
                    "date": f"{date(2020, 1, 1) + timedelta(random.randrange(2282))}T00:00:00",
                    "language": random.choice(["en", "en", "es", "hi", "de"]),
                    "review_url": f"https://checks.example/{number}",
                    "media": media,
                    "veracity": self._rating(integrity, 40),
                    "context_coverage": None,
                    "integrity": {"score": integrity, "decisive_property": "veracity"},
                }
            )
        (self.release / "claims.json").write_text(json.dumps({"claims": records}, indent=2), encoding="utf-8")

        def answer(record: dict[str, Any], skill: float) -> str | float:
            value: float = record["integrity"]["score"] if random.random() < skill else random.uniform(-1, 1)
            return 0.9 * value + random.uniform(-0.1, 0.1) if unrounded else SEVEN_CLASSES[round(3 * value) + 3]

        for path, skill in zip(self.runs, self.skills, strict=True):
            self._save(path, [{"claim_id": record["id"], "verdict": answer(record, skill)} for record in records])
        return self

    def livefact(self, claims: int, *, shifted: bool = False) -> Sample:
        """As in the official files, a claim's place in its event tells its label."""
        random = self.random
        files: dict[tuple[int, str], list[dict[str, Any]]] = {(w, m): [] for w in WINDOWS for m in ("cls", "inf")}
        for number in range(claims // CLAIMS_IN_EVENT):
            day = date(2025, 11, 1 + number % 30)
            event = {"event_id": f"EV{day:%Y%m%d}-{number}", "event_title": self._text(9), "context": self._text(30)}
            headlines = [self._headline(day, random.randrange(-8, 3)) for _ in range(random.randrange(20))]
            texts = [self._text(25) for _ in range(CLAIMS_IN_EVENT)]
            settled = random.choices(WINDOWS, [5, 14, 1])[0]
            for (window, mode), rows in files.items():
                evidence = [headline for distance, headline in headlines if distance < window]
                for place, text in enumerate(texts):
                    label = VERDICTS[place // 2] if mode == "cls" or window >= settled else "ambiguous"
                    claim = {"claim_id": f"{event['event_id']}-{place + 1}", "claim": text, "label": label}
                    rows.append(claim | event | {"evidence": evidence, "evidence_count": len(evidence)})
        for (window, mode), rows in files.items():
            path = self.release / f"livefact_{window:+}_{mode}.jsonl".replace("+0", "0")
            path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        variants = {"original": 1.0, "shifted": 0.8} if shifted else {"original": 1.0}
        for path, skill in zip(self.runs, self.skills, strict=True):
            answers = [
                {"claim_id": row["claim_id"], "window": window, "variant": variant}
                | {"prediction": row["label"] if random.random() < skill * ease else random.choice(VERDICTS)}
                for variant, ease in variants.items()
                for window in WINDOWS
                for row in files[window, "inf"]
            ]
            self._save(path, answers)
        return self

    def _headline(self, day: date, distance: int) -> tuple[int, dict[str, str]]:
        headline = {"article_id": self.random.randbytes(8).hex(), "title": self._text(11), "source": "Examplia Post"}
        return distance, headline | {"published_datetime": f"{day + timedelta(distance)}T08:00:00Z"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["veritas", "unrounded", "livefact"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--claims", type=int, default=1200)
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()
    sample = Sample(arguments.folder, runs=arguments.runs)
    if arguments.kind == "livefact":
        sample.livefact(arguments.claims)
    else:
        sample.veritas(arguments.claims, unrounded=arguments.kind == "unrounded")


if __name__ == "__main__":
    main()
