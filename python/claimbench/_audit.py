"""`claimbench audit`."""

from __future__ import annotations

import json
from typing import Any

import pandas as pd

from ._command import flags, run
from ._files import Files, Table
from ._notebook import framed
from ._release import portable


class Audit:
    """What an audit found. An error in the release is a finding, and raises nothing."""

    def __init__(self, arguments: list[str], files: Files) -> None:
        self._arguments, self._files = arguments, files
        self.json: dict[str, Any] = json.loads(self._render("json"))
        """What `claimbench audit --json` prints."""
        self.findings = pd.DataFrame(self.json["findings"], columns=["check", "severity", "message", "claims"])
        self.shortcuts = pd.DataFrame(self.json["shortcuts"])
        self.grade: dict[str, Any] | None = self.json.get("grade")

    @property
    def passed(self) -> bool:
        """Whether no finding is an error."""
        return "error" not in set(self.findings["severity"])

    def _render(self, form: str) -> str:
        self._files.check_unchanged()
        return run("audit", f"--format={form}", *self._arguments, statuses=(0, 1), warns=form == "json")

    def __repr__(self) -> str:
        return self._render("text")

    def _repr_html_(self) -> str:
        return framed(self._render("html"), "Audit")


def audit(release: Table, *, against: Table | list[Table] | None = None) -> Audit:
    """Looks for shortcuts, leaks and other faults, and for the release's claims in those named by `against`."""
    files = Files()
    others = [files.add(other) for other in (against if isinstance(against, list) else [against]) if other is not None]
    return Audit([*flags({"against": others}), "--", str(portable(release, files))], files)
