import os
import signal

import pytest

from isoword.workflow.workers import Workers


@pytest.fixture
def workers(tmp_path):
    workers = Workers(str(tmp_path))
    yield workers
    workers.close()


def idle(workers):
    return list(workers._idle.queue)


def test_jobs_share_a_worker_and_each_has_its_own_log(workers, tone_corpus, tmp_path):
    assert workers.run(["check", str(tone_corpus / "test")], tmp_path / "first.log")
    (worker,) = idle(workers)
    assert workers.run(["check", str(tone_corpus / "train")], tmp_path / "second.log")
    assert idle(workers) == [worker]
    assert not workers.run(["check", "lost"], tmp_path / "third.log")
    assert worker.returncode is not None and not idle(workers)

    first, second, third = ((tmp_path / f"{name}.log").read_text() for name in ("first", "second", "third"))
    assert "by 2 speakers" in first and "by 4 speakers" not in first
    assert "by 4 speakers" in second and "lost" not in second
    assert third.startswith(f"isoword: error: {tmp_path / 'lost'}")


def test_a_worker_that_was_killed_while_idle_fails_no_job(workers, tone_corpus, tmp_path):
    command = ["check", str(tone_corpus / "test")]
    assert workers.run(command, tmp_path / "log")
    (worker,) = idle(workers)
    os.kill(worker.pid, signal.SIGKILL)
    worker.wait()
    assert workers.run(command, tmp_path / "log")
