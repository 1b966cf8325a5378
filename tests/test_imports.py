"""Imports point one way, as docs/architecture.md says."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pipeline/isoword"
LAYERS = [
    "tables",
    "corpus",
    "stream",
    "features",
    "model",
    "training decoding alignment",
    "report",
    "stages api",
    "workflow",
    "commands",
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}


@pytest.mark.parametrize("package", RANK)
def test_a_package_imports_only_those_before_it(package):
    source = "".join(file.read_text() for file in (PACKAGE / package).rglob("*.py"))
    imported = set(re.findall(r"^ *(?:from|import) isoword\.(\w+)", source, re.M)) - {package}
    assert {name for name in imported if RANK.get(name, -1) >= RANK[package]} == set()
