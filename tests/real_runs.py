"""Running the command line in a process of its own, as a user does."""

import re
import subprocess
import sys
import time

ISOWORD = [sys.executable, "-m", "isoword"]


def isoword(*arguments, status=0, **options):
    command = [*ISOWORD, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def start(*arguments):
    """Start a command as a terminal would, in a process group of its own."""
    command = [*ISOWORD, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def wait_for(condition, process, *, every_s=0.005):
    """The first true value of `condition`, which must come while `process` runs."""
    while not (value := condition()):
        assert process.poll() is None, process.communicate()
        time.sleep(every_s)
    return value


def finished_jobs(progress):
    return re.findall(r"^\[[\d/]+\] (\S+)", progress, re.MULTILINE)


def planned_jobs(*arguments, **options):
    return set(isoword(*arguments, "--dry-run", **options).stdout.splitlines()[1:])


def stages(jobs):
    return {job.partition(".")[0] for job in jobs}


def answers(out):
    """What must not depend on how a run went."""
    return [(out / name).read_text() for name in ("hypotheses.tsv", "report/error_rates.tsv")]
