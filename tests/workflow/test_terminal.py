import io
import logging

from isoword.workflow.terminal import Progress
from isoword.workflow.workspace import Workspace


def test_an_executors_warning_reaches_the_user_once(tmp_path):
    shown = io.StringIO()
    progress = Progress(Workspace(tmp_path), shown)
    for level, text in [(logging.INFO, "Building DAG"), *2 * [(logging.WARNING, "No SLURM account given")]]:
        progress.emit(logging.makeLogRecord({"levelno": level, "msg": text}))
    progress.stop()
    assert shown.getvalue() == "isoword: warning: No SLURM account given\n"
