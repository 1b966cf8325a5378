import pytest

from isoword.errors import IsowordError
from isoword.publishing import publishing


def publish(folder, **texts):
    with publishing(folder, command="test", expected=[]) as draft:
        for name, text in texts.items():
            (draft / name).write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != ".isoword-test.json"}


def test_a_rerun_removes_its_stale_files_unless_the_user_changed_them(tmp_path):
    (tmp_path / "notes").write_text("mine")
    publish(tmp_path, kept="1", stale="1", edited="1")
    (tmp_path / "edited").write_text("mine")
    publish(tmp_path, kept="2")
    assert contents(tmp_path) == {"notes": "mine", "kept": "2", "edited": "mine"}


def test_one_clash_lets_no_file_through(tmp_path):
    publish(tmp_path, a="1")
    (tmp_path / "z").write_text("mine")
    with pytest.raises(IsowordError, match="z is in the way"):
        publish(tmp_path, a="2", z="2")
    assert contents(tmp_path) == {"a": "1", "z": "mine"}
