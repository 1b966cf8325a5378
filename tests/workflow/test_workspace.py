import fcntl
import threading

import pytest

from isoword.config import load_config, save_config
from isoword.errors import IsowordError
from isoword.workflow.workspace import Workspace, claim, lock


@pytest.fixture
def config(tmp_path):
    (tmp_path / "speech").mkdir()
    (tmp_path / "out").mkdir()
    return load_config(None, {"corpus.data": tmp_path / "speech", "out": tmp_path / "out"})


@pytest.mark.parametrize(
    "name", ["config.yaml", "model", "hypotheses.txt", "report/index.html", "corpus/a.wav"]
)
def test_a_users_file_in_the_way_is_refused_and_kept(config, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    with pytest.raises(IsowordError, match="isoword didn't write it"):
        claim(config)
    assert path.read_text() == "mine"


def test_a_copied_recipe_doesnt_make_its_folders_files_ours(config, tmp_path):
    save_config(config, tmp_path / "config.yaml")
    (tmp_path / "model").write_text("mine")
    with pytest.raises(IsowordError, match="model is in the way"):
        claim(load_config(tmp_path / "config.yaml"))


def test_only_what_a_killed_job_left_is_swept(config, tmp_path):
    out = tmp_path / "out"
    save_config(config, out / "config.yaml")
    Workspace(out).state.mkdir()
    left = out / "folds" / "a" / f".partial-{'0' * 32}.model"
    kept = [out / "notes.txt", out / "folds" / "a" / ".partial-notes", out / "mine" / left.name]
    for path in (left, *kept):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    claim(config)
    assert [path.exists() for path in (left, *kept)] == [False, True, True, True]


def test_a_folder_in_use_is_refused_until_it_is_free(config, tmp_path):
    with (
        lock(Workspace(tmp_path / "out").run_lock, fcntl.LOCK_EX),
        pytest.raises(IsowordError, match="Another run"),
    ):
        claim(config)
    assert claim(config).out == tmp_path / "out"


def test_a_run_waits_for_a_job_that_outlived_the_last_one(config, tmp_path):
    job = lock(Workspace(tmp_path / "out").jobs_lock, fcntl.LOCK_SH)
    threading.Timer(0.3, job.close).start()
    claim(config)
    assert job.closed


def test_results_never_go_into_the_corpus(config, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "speech")
    with pytest.raises(IsowordError, match="lies in the corpus"):
        claim({**config, "out": str(tmp_path / "link" / "out")})
    assert not any((tmp_path / "speech").iterdir())


def test_a_mistyped_path_stops_the_run_before_it_touches_anything(tmp_path):
    with pytest.raises(IsowordError, match="speach: no such file or folder"):
        claim(load_config(None, {"corpus.data": tmp_path / "speach", "out": tmp_path / "out"}))
    assert not (tmp_path / "out").exists()


def test_the_demo_never_replaces_results_on_a_users_corpus(config, tmp_path):
    out = tmp_path / "out"
    demo = load_config(None, {"out": out})
    (out / "folds").mkdir()
    save_config(config, out / "config.yaml")
    with pytest.raises(IsowordError, match="the demo would replace your results"):
        claim(demo)
    save_config(demo, out / "config.yaml")
    assert claim(demo).out == claim(config).out == out
