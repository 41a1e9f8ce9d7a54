"""Runs the `claimbench` command, and turns its messages into warnings and exceptions."""

from __future__ import annotations

import inspect
import json
import os
import shutil
import subprocess
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


class ClaimbenchError(Exception):
    """Input that cannot be used. The message names the file, the cause and the remedy."""


class Question(ClaimbenchError):
    """A guess could give a wrong number. Call again with the keyword `option` set to one of `choices`."""

    def __init__(self, cause: str, option: str, choices: Sequence[str], run: str | None = None) -> None:
        super().__init__(cause, option, choices, run)
        self.option = option
        self.choices = list(choices)
        self.run = run
        """The run that it is about, if there are several."""

    def __str__(self) -> str:
        value = "..." if self.run is None else f"{{{self.run!r}: ...}}"
        return f"{self.args[0]} Pass {self.option}={value} with one of {self.choices}."


class ClaimbenchWarning(UserWarning):
    """Something that a reader of the figures must know."""


@cache
def program() -> str:
    """The command that came with the package, whether or not its folder is on the PATH."""
    if named := os.environ.get("CLAIMBENCH_BIN"):
        return named
    for package in metadata.distributions(name="claimbench"):
        for file in package.files or []:
            if file.name in ("claimbench", "claimbench.exe") and Path(file.locate()).is_file():
                return str(Path(file.locate()).resolve())
    if found := shutil.which("claimbench"):
        return found
    raise ClaimbenchError("The claimbench command is missing. Install the package again, or set CLAIMBENCH_BIN.")


def flags(options: Mapping[str, object]) -> list[str]:
    """A list repeats its flag, and a dict gives `--flag=KEY=VALUE` for each item."""
    arguments = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool) or value is None:
            arguments += [flag] if value else []
        elif isinstance(value, Mapping):
            texts = {key: _texts(own) for key, own in value.items()}
            if empty := [key for key, own in texts.items() if not own]:
                raise ClaimbenchError(f"{name}: the list for {empty[0]!r} is empty. Give it a value, or leave it out.")
            arguments += [f"{flag}={key}={text}" for key, own in texts.items() for text in own]
        else:
            arguments += [f"{flag}={text}" for text in _texts(value)]
    return arguments


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [str(own).lower() if isinstance(own, bool) else str(own) for own in values]


def run(*arguments: PathLike, statuses: Sequence[int] = (0,), warns: bool = True) -> str:
    """Gives the command's standard output."""
    done = subprocess.run(
        [program(), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env={**os.environ, "CLAIMBENCH_MESSAGES": "json"},
        check=False,
    )
    errors = done.stderr.decode(errors="replace")
    messages: list[dict[str, Any]] = [json.loads(line) for line in errors.split("\n") if line.startswith('{"kind":')]
    for message in messages:
        if message["kind"] == "warning" and warns:
            warn(message["message"])
    if done.returncode in statuses:
        return done.stdout.decode()
    error = next((message for message in messages if message["kind"] == "error"), None)
    if error is None:
        # A flag was refused, or the command was killed.
        cause = errors.split("\n\nUsage:")[0].removeprefix("error: ").strip()
        raise ClaimbenchError(cause or f"claimbench ended with status {done.returncode}.")
    if asked := error["question"]:
        raise Question(asked["message"], asked["flag"][2:].replace("-", "_"), asked["choices"], asked["run"])
    raise ClaimbenchError(error["message"])


def warn(message: str) -> None:
    """The warning points at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ClaimbenchWarning, stacklevel=level)
