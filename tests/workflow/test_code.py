import subprocess
import sys
from pathlib import Path

import pytest

from isoword.shipped import PACKAGE
from isoword.workflow import code
from isoword.workflow.catalogue import STAGES


def names(module, package=PACKAGE):
    return {file.relative_to(package).as_posix() for file in code.source_files(module)}


def test_imports_are_followed_in_every_form(tmp_path, monkeypatch):
    files = {
        "__init__.py": "from isoword.unused import x",
        "stage.py": "import isoword.a\nfrom isoword import b\n\ndef f():\n    from isoword.part import (\n"
        "        c,\n        d as e,\n    )\n",
        "a.py": "from isoword.stage import f",
        "b.py": "# from isoword.unused import x",
        "part/__init__.py": "",
        "part/c.py": "",
        "part/d.py": "folder = 'templates'",
        "part/templates/page.html": "",
    }
    for name, text in {**files, "unused.py": "", "part/unused.py": ""}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(code, "PACKAGE", tmp_path)
    assert names("isoword.stage", tmp_path) == set(files) - {"__init__.py"}


def test_all_that_python_loads_for_the_stages_is_found():
    program = f"""
import importlib, sys
for stage in {list(STAGES)}:
    for name in [name for name in sys.modules if name.partition(".")[0] == "isoword"]:
        del sys.modules[name]
    importlib.import_module("isoword.stages." + stage)
    for name, module in list(sys.modules.items()):
        if name.startswith("isoword."):
            print(stage, module.__file__)
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    pairs = [line.split(" ", 1) for line in loaded.stdout.splitlines()]
    assert {stage for stage, _ in pairs} == set(STAGES)
    found = {stage: code.source_files(f"isoword.stages.{stage}") for stage in STAGES}
    assert [(stage, file) for stage, file in pairs if Path(file).resolve() not in found[stage]] == []


@pytest.mark.parametrize("stage", ["corpus", "features", "train", "refine", "adapt", "score"])
def test_editing_the_report_or_the_command_line_retrains_nothing(stage):
    assert not [
        name for name in names(f"isoword.stages.{stage}") if name.startswith(("report", "cli", "workflow"))
    ]
