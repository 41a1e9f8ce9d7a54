"""`./dev test-python` sets CLAIMBENCH_BIN to the debug binary."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import claimbench
from claimbench._command import program


def command(*arguments, cwd=None):
    return subprocess.run([program(), *arguments], cwd=cwd, capture_output=True, encoding="utf-8", check=False)


def printed(*arguments):
    done = command(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def scored(*arguments):
    return json.loads(printed("score", *arguments, "--json"))


def simulated(release, name="strong"):
    return next(release.glob(f"*/sample/simulated-{name}.csv"))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return claimbench.demo(tmp_path_factory.mktemp("demo") / "releases")


@pytest.fixture(scope="session")
def quarter(demo):
    """Labelled by ratings, and without media."""
    return max(path for path in demo.glob("demo-veritas-*") if not any(path.glob("*/thumbnails")))


@pytest.fixture(scope="session")
def with_media(demo):
    return next(demo.glob("demo-veritas-*/*/thumbnails")).parent.parent


@pytest.fixture(scope="session")
def month(demo):
    return next(demo.glob("demo-livefact-*"))


@pytest.fixture(scope="session")
def data():
    if "CLAIMBENCH_DATA" not in os.environ:
        pytest.skip("needs CLAIMBENCH_DATA")
    return Path(os.environ["CLAIMBENCH_DATA"])
