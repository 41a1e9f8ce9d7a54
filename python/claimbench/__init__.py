"""Scores predictions on fact-checking benchmarks.

    release = claimbench.load("veritas_2024_q4.zip")
    report = claimbench.score(release, {"owl": frame, "wren": "wren.csv"})
    report.metrics

Every figure comes from the `claimbench` command, which is installed with this package.
"""

from ._audit import Audit, audit
from ._command import ClaimbenchError, ClaimbenchWarning, Question
from ._release import Release, demo, load, prompts
from ._report import Report, score

__all__ = [
    "Audit",
    "ClaimbenchError",
    "ClaimbenchWarning",
    "Question",
    "Release",
    "Report",
    "audit",
    "demo",
    "load",
    "prompts",
    "score",
]
