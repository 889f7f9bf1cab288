"""What some tests need beyond the packages. Without it they are skipped; in CI they fail."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def missing(reason):
    if os.environ.get("FERVOR_TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared(relative):
    """A path under ../shared, such as "data/test"."""
    path = SHARED / relative
    if not path.exists():
        missing(f"needs ../shared/{relative}")
    return path


def program(name):
    return shutil.which(name) or missing(f"needs {name} on PATH")


def package(name):
    if not importlib.util.find_spec(name):
        missing(f"needs the Python package {name}")


def spacy_pipeline():
    """The name or path of an English spaCy pipeline."""
    if named := os.environ.get("FERVOR_SPACY_PIPELINE"):
        return named
    package("en_core_web_sm")
    return "en_core_web_sm"
